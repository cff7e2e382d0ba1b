import { isJsonType } from '../../base/media-type.ts';
import { propertiesOf } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import type { ParameterPlan, PinEntry, ReservedName, Schema } from '../catalog.ts';
import type { Input } from '../inputs/input.ts';
import { namesBody, parameterNames, reservedFor } from './pinned-arguments.ts';
import { EACH_ITEM, pinField } from './pinned-fields.ts';
import { isSameName, partsOf, splitName, startsWith } from './wire-names.ts';

// `fixed` and `omit` for the keys of a parameter that is an object.

/** Whether the keys of an object go out as names of their own. */
function spreads({ in: location, style, explode, mediaType }: ParameterPlan): boolean {
  if (location === 'querystring') return true;
  return (location === 'query' || location === 'cookie') && explode && style !== 'deepObject' && !mediaType;
}

/** The key that an entry names inside a parameter: `filter.team`, or just `team` where the keys are spread. */
function keyOf(entry: PinEntry, parameter: ParameterPlan): string | undefined {
  if (namesBody(entry)) return undefined;
  const own = partsOf(parameter.name);
  const rest = startsWith(partsOf(entry.key), own) ? splitName(entry.key).slice(own.length) : [];
  if (rest.length > 0) return rest.join('.');
  return spreads(parameter) ? entry.key : undefined;
}

/** The name under which a key can be sent apart from its object, if there is one. */
function wireName(parameter: ParameterPlan, path: string[]): string | undefined {
  if (path.includes(EACH_ITEM) || isJsonType(parameter.mediaType ?? '')) return undefined;
  if (!spreads(parameter) && (parameter.style !== 'deepObject' || parameter.mediaType)) return undefined;
  const [first, ...rest] = spreads(parameter) ? path : [parameter.name, ...path];
  return `${first}${rest.map((key) => `[${key}]`).join('')}`;
}

/** Gives the schema without the keys that are pinned, and adds a plan for each fixed one to `plans`. */
export function pinKeys(input: Input, parameter: ParameterPlan, declared: Schema, plans: ParameterPlan[]): Schema {
  const { expand } = input.translator;
  const object = expand(declared);
  // Where the document names no keys, an operation's own `omit` is the only way to forbid one.
  const isFreeForm =
    typesOf(object).includes('object') &&
    Boolean(object.additionalProperties ?? Object.keys(propertiesOf(object)).length === 0);
  let schema = declared;
  for (const entry of input.entries) {
    const key = keyOf(entry, parameter);
    if (key === undefined) continue;
    const { pin } = entry;
    const found = pinField(declared, key, expand);
    const path = found.paths[0] ?? (isFreeForm && entry.specific && pin.kind === 'omit' ? splitName(key) : undefined);
    if (!path) continue;
    const name = wireName(parameter, path);
    if (name === undefined && pin.kind === 'fixed') continue;
    input.take(entry);
    schema = pinField(schema, key, expand).schema;
    const pinned = input.pinned[parameter.in === 'cookie' ? 'other' : 'query'];
    if (name === undefined || pinned.some((other) => isSameName(other.name, name))) continue;
    pinned.push(reservedFor(name, pin));
    if (pin.kind === 'omit') continue;
    input.noteFixed(pin, () => found.schemas, false);
    const location = parameter.in === 'cookie' ? 'cookie' : 'query';
    plans.push({ ...parameter, name, in: location, mediaType: undefined, value: { from: 'fixed', value: pin.value } });
  }
  return schema;
}

/** The names that no key inside a parameter may take. A source-wide entry counts where nothing declares it too. */
export function reservedNames({ entries, pinned }: Input, parameters: ParameterPlan[]): ReservedName[] {
  const sent = parameters
    .filter((parameter) => parameter.value.from === 'fixed' && (parameter.in === 'query' || parameter.in === 'cookie'))
    .map(({ name }) => ({ name, keys: splitName(name) }));
  if (entries.length === 0) return sent;
  // Rails, Laravel and servlets read the query and the body as one set of names.
  const all = [...sent, ...pinned.query, ...pinned.other, ...parameterNames(entries), ...pinned.body];
  return all.filter(({ name }, at) => all.findIndex((other) => isSameName(other.name, name)) === at);
}
