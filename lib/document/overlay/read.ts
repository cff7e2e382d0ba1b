import { isObject, type Json, type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { oneLine } from '../../base/wording.ts';
import { errorAt } from '../document.ts';
import { MAX_QUERY_LENGTH } from '../limits.ts';
import { readValue } from '../syntax/read.ts';
import { isTextField } from '../syntax/value-builder.ts';
import type { Action, Overlay, OverlayText } from './overlay.ts';

const ACTION_FIELDS = ['target', 'description', 'update', 'copy', 'remove'];
const VERSION_FIELD = /^(overlay|actions\/\d+\/update\/(info\/)?version)$/;

const QUOTED = String.raw`'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"`;
const NUMBER = String.raw`(?<=[\s=<>?(,&|])-?\d+\.\d`;
const DOTTED_NAME = new RegExp(
  String.raw`${QUOTED}|${NUMBER}|(\.\.?)(${QUOTED}|(?=\[)|[^\s.[\]()'"*=!<>&|,~^@\\]+)`,
  'g',
);

/** Tools older than RFC 9535 take any name after a dot: `$.paths./pets`, `.'/pets'`, `.['/pets']`, `.200` and `.$ref`. */
function withBrackets(query: string): string {
  if (query.length > MAX_QUERY_LENGTH) return query;
  return query.replace(DOTTED_NAME, (whole, dots?: string, name = '') => {
    if (!dots || /^[A-Za-z_\u0080-\uffff][\w\u0080-\uffff-]*$/.test(name)) return whole;
    const selector = name === '' ? '' : /^['"]/.test(name) ? `[${name}]` : `['${name}']`;
    return (dots === '..' ? dots : '') + selector;
  });
}

/** Throws DocumentError. A target's syntax is checked when it is applied. */
export async function readOverlay({ name, text }: OverlayText): Promise<Overlay> {
  const offsets = new Map<Json | undefined, Map<string | number, number>>();
  const repeated: [collection: Json, key: string | number][] = [];
  const { value, source } = await readValue(text, {
    isText: (keys) => VERSION_FIELD.test(keys.join('/')) || isTextField(keys),
    onEntry(collection, key, offset) {
      if (offsets.get(collection)?.has(key)) repeated.push([collection, key]);
      offsets.set(collection, (offsets.get(collection) ?? new Map()).set(key, offset));
    },
  });
  const positionOf = (collection: Json, key: string | number) =>
    source.positionOf(offsets.get(collection)?.get(key) ?? 0);
  const refusal = (collection: Json, key: string | number, message: string) =>
    errorAt(positionOf(collection, key), 'invalid-overlay', message);

  // Of two equal keys, the loser may be the one that removes.
  const [twice] = repeated;
  if (twice) throw refusal(...twice, `The key "${twice[1]}" is repeated. Each action starts with a dash of its own.`);
  const fields = objectOf(value);
  const version = textOf(fields.overlay);
  if (version === undefined) {
    throw refusal(fields, 'overlay', 'This is not an overlay: it has no "overlay: 1.1.0" at the top level.');
  }
  if (!/^1\.[01](\.\d+)?$/.test(version)) {
    throw refusal(fields, 'overlay', `Version "${oneLine(version, 20)}" is not supported. Use Overlay 1.0 or 1.1.`);
  }
  const { actions } = fields;
  if (!Array.isArray(actions) || actions.length === 0) {
    throw refusal(fields, 'actions', 'An overlay needs `actions`: a list of at least one.');
  }
  const readAction = (action: Json, index: number): Action => {
    if (!isObject(action) || typeof action.target !== 'string') {
      throw refusal(actions, index, "An action needs a `target`: a JSONPath such as $.paths['/pets'].get.");
    }
    const fault = faultIn(action);
    if (fault) throw refusal(action, ...fault);
    action.target = withBrackets(action.target);
    if (typeof action.copy === 'string') action.copy = withBrackets(action.copy);
    const { line, column } = offsets.get(action)?.has('target')
      ? positionOf(action, 'target')
      : positionOf(actions, index);
    return { fields: action as Action['fields'], position: { file: name, line, column }, matches: [] };
  };
  return { name, text, fields, actions: actions.map(readAction) };
}

function faultIn(action: JsonObject): [key: string, message: string] | undefined {
  const { update, copy, remove } = action;
  const unknown = Object.keys(action).find((key) => !ACTION_FIELDS.includes(key) && !key.startsWith('x-'));
  if (unknown !== undefined) {
    return [unknown, `An action has no "${oneLine(unknown, 40)}". Its fields are ${ACTION_FIELDS.join(', ')}.`];
  }
  if (remove !== undefined && typeof remove !== 'boolean') return ['remove', '`remove` is true or false, unquoted.'];
  if (copy !== undefined && typeof copy !== 'string')
    return ['copy', '`copy` is a JSONPath. For a value, use `update`.'];
  if (!remove && copy !== undefined && update !== undefined) {
    return ['copy', 'An action has `update` or `copy`, not both. Make two actions.'];
  }
  return undefined;
}
