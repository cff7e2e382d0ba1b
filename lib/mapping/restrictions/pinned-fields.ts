import { objectOf, put } from '../../base/json.ts';
import { changeAlternatives, type Expand, withoutProperties } from '../../schema/fields.ts';
import { propertiesOf } from '../../schema/keywords.ts';
import type { Schema } from '../catalog.ts';
import { looseParts, partsOf, splitName, startsWith } from './wire-names.ts';

/** In a field's path, each item of a list. */
export const EACH_ITEM = '[]';

const MAX_LIST_DEPTH = 3;

export interface PinnedField {
  /** The schema without the field. */
  schema: Schema;
  /** Where the schema declares it: the branches of a union may differ. */
  paths: string[][];
  /** What it is declared as, in each of those places. */
  schemas: Schema[];
  /** Other declared fields, whose names a lenient server would take for it. */
  lookalikes: string[];
  /** Each object on the way, with what was left of the name there. */
  searched: { object: Schema; dotted: string }[];
}

/** Of some declared names, those that are a dotted name or lead to it. One spelt as written beats other spellings. */
function namesOnTheWay(names: string[], dotted: string): string[] {
  if (names.includes(dotted)) return [dotted];
  const parts = partsOf(dotted);
  const alike = names.filter((name) => startsWith(parts, partsOf(name)));
  const exact = alike.filter((name) => dotted.startsWith(`${name}.`) || dotted.startsWith(`${name}[`));
  return exact.length > 0 ? exact : alike;
}

/** Takes a dotted name's field out of a schema, through unions and lists. A property may have dots in its own name. */
export function pinField(root: Schema, name: string, expand: Expand): PinnedField {
  const paths = new Map<string, string[]>();
  const schemas: Schema[] = [];
  const lookalikes = new Set<string>();
  const searched: PinnedField['searched'] = [];

  function inObject(object: Schema, dotted: string, path: string[], found: string[]): Schema {
    searched.push({ object, dotted });
    const properties = propertiesOf(object);
    const names = Object.keys(properties);
    const chosen = namesOnTheWay(names, dotted);
    const loose = looseParts(dotted);
    for (const other of names) {
      const parts = looseParts(other);
      if (!chosen.includes(other) && (startsWith(parts, loose) || startsWith(loose, parts))) lookalikes.add(other);
    }
    let result = object;
    for (const key of chosen) {
      const rest = splitName(dotted).slice(splitName(key).length);
      if (rest.length === 0) {
        found.push(key);
        schemas.push(objectOf(properties[key]));
        continue;
      }
      const declared = objectOf(properties[key]);
      const changed = visit(declared, rest.join('.'), [...path, key], 0);
      if (changed === declared) continue;
      result = { ...result, properties: { ...propertiesOf(result) } };
      put(propertiesOf(result), key, changed);
    }
    return result;
  }

  function visit(schema: Schema, dotted: string, path: string[], lists: number): Schema {
    const found: string[] = [];
    const changed = changeAlternatives(schema, expand, (object) => {
      const result = inObject(object, dotted, path, found);
      if (object.items === undefined || lists === MAX_LIST_DEPTH) return result;
      const declared = objectOf(object.items);
      const items = visit(declared, dotted, [...path, EACH_ITEM], lists + 1);
      return items === declared ? result : { ...result, items };
    });
    for (const key of found) paths.set(JSON.stringify([...path, key]), [...path, key]);
    // A field may be required although only another branch declares it, or none does.
    return withoutProperties(changed, found.length > 0 ? found : [dotted], expand);
  }

  const schema = visit(root, name, [], 0);
  const keys = new Set([...paths.values()].flat());
  const others = [...lookalikes].filter((other) => !keys.has(other));
  return { schema, paths: [...paths.values()], schemas, lookalikes: others, searched };
}
