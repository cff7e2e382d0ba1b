import { closestName, overlappingName } from '../../base/closest-name.ts';
import { append } from '../../base/group-by.ts';
import { isObject, type JsonObject, objectOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { CallPlan } from '../../mapping/catalog.ts';
import {
  allowedValues,
  branchesOf,
  COMPOSITIONS,
  propertiesOf,
  READ_ONLY,
  type Schema,
} from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { type Arguments, InvalidArguments } from './check-arguments.ts';
import { FileArgument } from './file-argument.ts';
import { type Path, type Problem, pathText, unknownNameText } from './problem.ts';

// Most APIs ignore a field that they do not know and answer 200, so a mistyped one would look like success.

const MAX_NOTES = 5;
/** Looking for the likely field reads every declared one. */
const MAX_SEARCHES = 50;
const MAX_ALTERNATIVES = 2000;

/** What a schema and all of its branches say about one value. */
interface Declarations {
  fields: Map<string, Schema>;
  readOnly: Set<string>;
  items?: Schema;
  /** The schema of a map's values. */
  entries?: Schema;
  /** Whether its keys are data, as those of a map or a free-form object are. */
  takesAnyKey: boolean;
  /** Whether `additionalProperties` explicitly allows other fields. */
  allowsOthers: boolean;
  values: Set<unknown>;
}

function alternativesOf(schema: Schema, resolve: CallPlan['resolve']): Schema[] {
  const found = new Set([schema]);
  for (const each of found) {
    if (found.size > MAX_ALTERNATIVES) return [{ type: 'object' }];
    if (typeof each.$ref === 'string') found.add(resolve(each.$ref));
    const branches = COMPOSITIONS.flatMap((keyword) => branchesOf(each, keyword));
    const conditional = [each.then, each.else, ...Object.values(objectOf(each.dependentSchemas))].filter(isObject);
    for (const inner of [...branches, ...conditional]) found.add(inner);
  }
  return [...found];
}

function anyOf(schemas: unknown[]): Schema | undefined {
  const given = schemas.filter(isObject);
  return given.length > 1 ? { anyOf: given } : given[0];
}

const declarationsFor = oncePer((resolve: CallPlan['resolve']) =>
  oncePer((schema: Schema): Declarations => {
    const all = alternativesOf(schema, resolve);
    const declared = new Map<string, Schema[]>();
    for (const [name, field] of all.flatMap((each) => Object.entries(propertiesOf(each))))
      append(declared, name, field);
    const others = all.map(({ additionalProperties }) => additionalProperties);
    const entries = anyOf(others.filter((each) => Object.keys(objectOf(each)).length > 0));
    const isFreeForm = (each: Schema) =>
      typesOf(each).includes('object') && !(each.properties || each.anyOf || each.oneOf || each.allOf);
    return {
      fields: new Map([...declared].map(([name, fields]) => [name, anyOf(fields) ?? {}])),
      readOnly: new Set(all.flatMap((each) => Object.keys(objectOf(each[READ_ONLY])))),
      items: anyOf(all.map(({ items }) => items)),
      entries,
      takesAnyKey: !declared.size || !!entries || all.some((each) => each.patternProperties || isFreeForm(each)),
      allowsOthers: others.some(Boolean),
      values: new Set(all.flatMap((each) => allowedValues(each) ?? [])),
    };
  }),
);

/** A near spelling, or else a field whose enum holds the value: `status: "closed"` means `state`. */
function likelyField(
  name: string,
  object: JsonObject,
  { fields }: Declarations,
  declarationsOf: (schema: Schema) => Declarations,
) {
  const unused = [...fields.keys()].filter((field) => !Object.hasOwn(object, field));
  const [value] = [object[name]].flat();
  const holds = (field: string) => {
    const { values, items } = declarationsOf(fields.get(field) ?? {});
    return values.has(value) || (items !== undefined && declarationsOf(items).values.has(value));
  };
  const holders = typeof value === 'string' ? unused.filter(holds) : [];
  return (
    closestName(name, unused, 7) ??
    closestName(name, holders, 1) ??
    holders[0] ??
    closestName(name, unused) ??
    overlappingName(name, unused)
  );
}

/** A DELETE's body says what to delete. An API that ignores a mistyped field is left with no filter, and may delete all. */
export function refuseMistypedDelete(plan: CallPlan, args: Arguments): void {
  const body = args.get('body');
  if (!plan.lenient || plan.unchecked || !isObject(body) || body instanceof FileArgument) return;
  const declarationsOf = declarationsFor(plan.resolve);
  const declarations = declarationsOf(propertiesOf(plan.schema).body ?? {});
  if (declarations.takesAnyKey) return;
  const names = Object.keys(body).filter((name) => body[name] !== undefined);
  const unknown = names.filter((name) => !declarations.fields.has(name) && !declarations.readOnly.has(name));
  const isAllUnknown = unknown.length === names.length && !declarations.allowsOthers;
  const problems = unknown.slice(0, MAX_SEARCHES).flatMap((name): Problem[] => {
    const meant = likelyField(name, body, declarations, declarationsOf);
    if (isFixed(plan, name) || !(meant || isAllUnknown)) return [];
    const text = meant
      ? `no such field (did you mean \`${meant}\`?)`
      : unknownNameText(name, [...declarations.fields.keys()], 'field');
    const expected = () => `${text}; a DELETE that ignores it might delete more than you meant`;
    return [{ path: ['body', name], kind: 'other', expected }];
  });
  if (problems.length > 0) throw new InvalidArguments(problems, plan);
}

function isFixed({ body }: CallPlan, name: string): boolean {
  return body?.fixedFields.some((fixed) => fixed.path.includes(name)) ?? false;
}

/** A note for each argument or field that was sent although the document does not declare it. */
export function undeclaredNotes(plan: CallPlan, args: Arguments): string[] {
  if (!args.has('body') && !plan.unchecked) return [];
  const declarationsOf = declarationsFor(plan.resolve);
  const notes: string[] = [];
  /** Without list positions, so that a thousand items with one mistake give one note. */
  const seen = new Set<string>();
  const path: Path = [];

  function note(name: string, object: JsonObject, declarations: Declarations): void {
    const keys = [...path.filter((key) => typeof key === 'string'), name].join('.');
    if (seen.has(keys)) return;
    seen.add(keys);
    if (isFixed(plan, name)) return;
    const isMisplaced = path.length === 0 && declarationsOf(declarations.fields.get('body') ?? {}).fields.has(name);
    const meant = isMisplaced ? `body.${name}` : likelyField(name, object, declarations, declarationsOf);
    if (!meant && (declarations.allowsOthers || plan.unchecked)) return;
    const lead = `\`${pathText([...path, name])}\` was sent, but the API does not document it and may have ignored it.`;
    notes.push(meant ? `${lead} Did you mean \`${meant}\`?` : lead);
  }

  function visit(value: unknown, schema: Schema): void {
    if (typeof value !== 'object' || value === null || value instanceof FileArgument) return;
    const declarations = declarationsOf(schema);
    const members = value as JsonObject;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      if (notes.length === MAX_NOTES || seen.size === MAX_SEARCHES) return;
      if (members[key] === undefined) continue;
      const inner =
        typeof key === 'number' ? declarations.items : (declarations.fields.get(key) ?? declarations.entries);
      if (inner) {
        path.push(key);
        visit(members[key], inner);
        path.pop();
      } else if (typeof key === 'string' && !declarations.takesAnyKey && !declarations.readOnly.has(key))
        note(key, members, declarations);
    }
  }

  visit(Object.fromEntries(args), plan.schema);
  return notes;
}
