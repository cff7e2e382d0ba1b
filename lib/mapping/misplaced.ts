import { closestName } from '../base/closest-name.ts';
import { isObject, type Json, type JsonObject, own } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import { pointerTo } from '../base/pointer.ts';
import { oneLine } from '../base/wording.ts';
import { DATA, type Kind, kindAt } from '../document/bundle/grammar.ts';
import type { Diagnostic, Document } from '../document/document.ts';
import { METHODS } from '../document/paths.ts';
import { reportInto } from './diagnostics.ts';

// Wrong indentation and misspelt keys leave valid YAML, in which an operation or a part of one is not where it is looked for.

const words = (text: string) => text.split(' ');
const OPERATION_ONLY = words('operationId requestBody responses tags callbacks deprecated security externalDocs');
const SHARED = words('summary description servers parameters');

/** The fields of the objects that decide what tools there are, and what they take. */
const FIELDS: Record<Kind, string[]> = {
  document: words('openapi info servers paths webhooks components security tags externalDocs jsonSchemaDialect'),
  pathItem: [...METHODS, ...SHARED, 'additionalOperations', '$ref'],
  operation: [...OPERATION_ONLY, ...SHARED, '$ref'],
  parameter: words('name in description required deprecated style explode schema content example examples $ref'),
  requestBody: words('description content required $ref'),
};

/** Without these, a tool is not what its author meant. */
const ESSENTIAL = new Set(
  words('paths components servers security operationId parameters requestBody responses required schema content $ref'),
);

/** A method followed by a field of an operation, or a path on the last line. */
const KEY_IN_TEXT = new RegExp(
  `^ *(${METHODS.join('|')}):\\n *(?:${[...OPERATION_ONLY, ...SHARED].join('|')}):|^ *(/\\S*):\\n?(?![^])`,
  'm',
);

const isMethod = (key: string) => METHODS.includes(key.toLowerCase());
const quoted = (key: string | number | undefined) => `\`${oneLine(String(key), 80)}\``;

function isOperation(value: Json | undefined): boolean {
  return isObject(value) && (typeof value.operationId === 'string' || isObject(value.responses));
}

function isPathItem(value: Json | undefined): boolean {
  return isObject(value) && Object.keys(value).some((key) => isMethod(key) && isOperation(value[key]));
}

/** One key of an object. */
interface Field {
  key: string;
  value: Json | undefined;
  holder: JsonObject;
  /** The holder's. */
  kind: Kind;
  /** The way to the holder. */
  keys: (string | number)[];
}

function lostMethod({ key, value, kind, keys }: Field): string | undefined {
  if (kind === 'pathItem' || kind === 'operation*' || !isMethod(key)) return undefined;
  const lost = `${quoted(key)} gets no tool, because it is`;
  if (kind === 'document' || (kind === 'paths' && !isPathItem(value)))
    return `${lost} not inside a path. Indent it, with its fields, one level deeper than its path.`;
  // When only the method's own line has moved, its fields are not under it.
  const isLost =
    isOperation(value) || kind === 'operation' || kind === 'responses' || (value === null && keys[0] === 'paths');
  if (!isLost) return undefined;
  const fix =
    keys[0] === 'paths' ? `Indent it less, to one level inside ${quoted(keys[1])}.` : 'Move it under its path.';
  return `${lost} inside ${quoted(keys.findLast((each) => typeof each === 'string'))}. ${fix}`;
}

function lostPath({ key, value, kind, keys }: Field): string | undefined {
  if (kind === 'paths' || kind === 'callback' || kind === 'pathItem*' || !key.startsWith('/')) return undefined;
  const isBare = value === null && keys[0] === 'paths' && kind !== 'schema';
  if (!isPathItem(value) && !isBare && !own(FIELDS, kind)) return undefined;
  const place =
    keys.length === 0 ? 'at the top level' : `inside ${quoted(keys.findLast((each) => typeof each === 'string'))}`;
  const effect = isBare ? `its operations are lost or count as those of ${quoted(keys[1])}` : 'it gets no tools';
  return `The path ${quoted(key)} is ${place}, so ${effect}. Put it one level inside \`paths\`.`;
}

function lostInText({ key, value, keys }: Field): string | undefined {
  if (key !== 'description' || keys[0] !== 'paths' || typeof value !== 'string' || value.includes('```'))
    return undefined;
  const [, method, path] = KEY_IN_TEXT.exec(value) ?? [];
  const lost = method ?? path;
  return lost && `${quoted(lost)} is lost, because it is part of this description's text. Indent it less.`;
}

/** The field that an unknown key stands for, if the object lacks it. */
function meantField({ key, value, holder, kind }: Field): string | undefined {
  const absent = (own(FIELDS, kind) ?? []).filter((field) => !Object.hasOwn(holder, field));
  if (kind === 'pathItem' && isOperation(value)) return closestName(key, METHODS);
  return closestName(key, absent, 7);
}

function isUnknown({ key, kind }: Field): boolean {
  return own(FIELDS, kind)?.includes(key) === false && !(kind === 'pathItem' && isMethod(key));
}

function misspeltMethod(field: Field): string | undefined {
  if (field.kind !== 'pathItem' || !isUnknown(field)) return undefined;
  const meant = meantField(field);
  if (meant && isMethod(meant))
    return `${quoted(field.key)} is no method, so it gets no tool. Did you mean ${quoted(meant)}?`;
  if (!isOperation(field.value)) return undefined;
  return `${quoted(field.key)} is no method of a path, so it gets no tool. Use one such as \`get\`, or put it under \`additionalOperations\`.`;
}

function ignoredField(field: Field): string | undefined {
  const { key, kind, holder } = field;
  if (kind === 'paths' && !key.startsWith('/') && FIELDS.operation?.includes(key) && !isPathItem(field.value))
    return `${quoted(key)} is ignored, because it is not inside a path. Indent it further.`;
  if (!isUnknown(field)) return undefined;
  if (kind === 'pathItem' && ESSENTIAL.has(key) && OPERATION_ONLY.includes(key))
    return `${quoted(key)} is ignored, because it is not inside a method. Indent it one level deeper than its method, such as \`get\`.`;
  const meant = meantField(field);
  if (!meant || !ESSENTIAL.has(meant) || Object.hasOwn(holder, meant)) return undefined;
  return `${quoted(key)} is ignored. Did you mean ${quoted(meant)}?`;
}

/** Operations, paths and fields that are in the document, but not where or as OpenAPI has them. */
export const findMisplaced = oncePer((document: Document): Diagnostic[] => {
  const found: Diagnostic[] = [];
  const report = reportInto(found);
  const keys: Field['keys'] = [];

  /** Returns whether it was reported, in which case what it holds is not. */
  function check(field: Field): boolean {
    const lost = lostMethod(field) ?? lostPath(field) ?? misspeltMethod(field) ?? lostInText(field);
    const message = lost ?? ignoredField(field);
    if (message) report(lost ? 'lost-operation' : 'ignored-field', message, pointerTo([...keys, field.key]));
    return message !== undefined;
  }

  function visit(holder: Json | undefined, kind: Kind): void {
    // A link names an operation, and so looks like one.
    if (typeof holder !== 'object' || holder === null || kind === DATA || kind === 'link*') return;
    for (const [key, value] of Array.isArray(holder) ? holder.entries() : Object.entries(holder)) {
      if (typeof key === 'string' && isObject(holder)) {
        if (key.startsWith('x-') || check({ key, value, holder, kind, keys })) continue;
      }
      keys.push(key);
      visit(value, kindAt(kind, key));
      keys.pop();
    }
  }

  visit(document, 'document');
  return found;
});
