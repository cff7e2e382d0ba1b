import { printExact } from '../../base/exact-json.ts';
import { isObject, listOf, objectOf, own, put } from '../../base/json.ts';
import { FORM, hasFieldsType, isJsonType } from '../../base/media-type.ts';
import type { BodyPlan, Schema } from '../../mapping/catalog.ts';
import { wouldVanish } from '../../mapping/inputs/empty-values.ts';
import { EACH_ITEM } from '../../mapping/restrictions/pinned-fields.ts';
import { splitName } from '../../mapping/restrictions/wire-names.ts';
import { asFile, FILE_SHAPE, FileArgument } from '../arguments/file-argument.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import type { BodyPart } from '../transport.ts';
import { encodingOf, formText, goesAsJson, styleOf } from './form.ts';
import {
  type Entry,
  entriesOf,
  refuseClearing,
  refuseFilesAbove,
  refuseReserved,
  refuseReservedInJson,
  unambiguousJson,
  unreadable,
} from './reserved-names.ts';
import { pairsOf, type Styled, scalarText, verbatim } from './styles.ts';

export interface EncodedBody {
  body: string | Uint8Array;
  contentType: string;
  parts?: BodyPart[];
}

/** Sets a field in a copy, in each item where there is a list. Without a `field` it clears it, and adds nothing. */
function withField(value: unknown, path: string[], field?: unknown): unknown {
  const [key, ...rest] = path;
  if (key === undefined) return field;
  const isAbsent = value === undefined || value === null;
  if (isAbsent && (field === undefined || path.includes(EACH_ITEM))) return value;
  const inList = key === EACH_ITEM;
  if (Array.isArray(value) && (inList || value.length > 0 || field === undefined)) {
    if (!inList) return value.map((item) => withField(item, path, field));
    return value.map((item) => (typeof item === 'object' && item !== null ? withField(item, rest, field) : item));
  }
  if (inList) return isObject(value) ? withField(value, rest, field) : value;
  if (!isAbsent && (!isObject(value) || value instanceof FileArgument)) {
    throw new Refusal(`\`body\`: expected an object around \`${key}\`, which this server sets.`);
  }
  const copy: Record<string, unknown> = { ...value };
  const changed = withField(own(copy, key), rest, field);
  if (changed === undefined) delete copy[key];
  else put(copy, key, changed);
  return copy;
}

function spreadStyle({ source }: BodyPlan, name: string): Styled | undefined {
  const styled = styleOf(name, encodingOf(source, name));
  return styled?.explode && styled.style !== 'deepObject' ? styled : undefined;
}

/** The top-level names and values that a server reads from a body, with the keys of exploded fields among them. */
export function fieldsSent(plan: BodyPlan, value: unknown): Entry[] {
  if (!isObject(value))
    return plan.kind === 'form' && value !== undefined ? entriesOf(formText(value, plan.source)) : [];
  const entries: Entry[] = Object.entries(value);
  if (plan.kind === 'json') return entries;
  return entries.flatMap(([name, field]): Entry[] => {
    const styled = isObject(field) && spreadStyle(plan, name);
    return [[name, field], ...(styled ? pairsOf(styled, field, verbatim) : [])];
  });
}

function checkReserved(plan: BodyPlan, given: unknown): void {
  if (plan.merges) {
    const omitted = plan.omittedFields.map((path) => path.slice(path[0] === EACH_ITEM ? 1 : 0).join('.'));
    // Each item of a bulk update is a patch.
    for (const patch of Array.isArray(given) ? given.filter(isObject) : [given])
      refuseClearing(patch, plan.reserved, omitted);
  }
  // What the caller gives for a fixed field, as the document spells it, is replaced.
  const rest = plan.fixedFields.reduce((body, { path }) => withField(body, path), given);
  if (plan.kind === 'json' || !isObject(rest)) refuseReservedInJson(rest, plan.reserved, '`body`');
  if (plan.kind === 'json') return;
  const entries = fieldsSent(plan, rest);
  if (plan.kind === 'multipart') refuseFilesAbove(entries, plan.reserved);
  // The keys of an exploded field go out without its name, so any other field could stand in for them.
  const spread = plan.reserved.flatMap(({ name }) => {
    const [field = '', ...keys] = splitName(name);
    return keys.length > 0 && spreadStyle(plan, field) ? { name: keys.join('.') } : [];
  });
  refuseReserved(entries, [...plan.reserved, ...spread], '`body`');
}

export function vanishing(source: string, isRequired: boolean): Refusal {
  const remedy = `Give it a value${isRequired ? '' : ', or leave it out if the call is meant to go without it'}`;
  return new Refusal(
    `${source}: an empty list or object, or a null in a list, cannot be written here, so the API would not see it. ${remedy}.`,
  );
}

/** The fields that would not go out: a form has no way to write an empty list, except in brackets or as JSON. */
export function vanishingFields({ kind, source }: BodyPlan, given: unknown): string[] {
  if (kind !== 'form' && kind !== 'multipart') return [];
  return Object.entries(objectOf(given)).flatMap(([name, value]) => {
    if (typeof value !== 'object' || value === null) return [];
    const encoding = encodingOf(source, name);
    const styled = styleOf(name, encoding);
    const isJson = kind === 'form' ? goesAsJson(value, encoding) : isObject(value);
    const isKept = styled ? styled.style === 'deepObject' : isJson;
    return !isKept && wouldVanish(value, styled?.explode === true) ? name : [];
  });
}

/** The `body` argument with what the settings fix, or undefined when no body is sent. */
function bodyValue(plan: BodyPlan, argument: unknown): unknown {
  if (plan.fixedValue !== undefined) return plan.fixedValue;
  const given = plan.listed ? argument : undefined;
  if (plan.kind === 'text' || plan.kind === 'binary') return given;
  if (plan.reserved.length > 0 && given !== undefined) checkReserved(plan, given);
  const value = plan.fixedFields.reduce((body, field) => withField(body, field.path, field.value), given);
  return value === undefined && (plan.required || plan.defaultsToEmpty) ? {} : value;
}

/** The caller may label a file, and an API that sees JSON or XML may read fields from it. */
function checkFile({ reserved }: BodyPlan, bytes: Uint8Array, contentType: string): void {
  const [first] = reserved;
  if (!first || !hasFieldsType(contentType)) return;
  const isUtf8Json = isJsonType(contentType) && !/charset=(?!"?utf-?8)/i.test(contentType);
  const value = isUtf8Json ? unambiguousJson(new TextDecoder().decode(bytes)) : undefined;
  if (value === undefined) {
    throw unreadable(first.name, '`body`', 'Give valid JSON in UTF-8, or label an upload as plain bytes.');
  }
  refuseReservedInJson(value, reserved, '`body`');
}

/** Text is always sent as UTF-8, so no other charset may be claimed. */
function textType(declared: string, forRange: string): string {
  return declared.includes('*') ? forRange : declared.replace(/charset=(?!"?utf-8)[^;]*/i, 'charset=utf-8');
}

async function binaryBody(value: unknown, plan: BodyPlan, readFile: CallContext['readFile']): Promise<EncodedBody> {
  const file = asFile(value);
  if (!file) throw new Refusal(`\`body\`: expected ${FILE_SHAPE}.`);
  const { fileContent } = await import('./file-content.ts');
  const { bytes, contentType, filename, text, path } = await fileContent(file, 'body', plan.mediaType, readFile);
  checkFile(plan, bytes, contentType);
  // Where the document says JSON, the API may read JSON whatever the label.
  if (isJsonType(plan.mediaType) && !isJsonType(contentType)) checkFile(plan, bytes, 'application/json');
  return { body: bytes, contentType, parts: [{ filename, bytes: bytes.length, text, path }] };
}

/** Where a PATCH takes both forms, a list goes as a JSON Patch. */
function planFor(plan: BodyPlan, argument: unknown): BodyPlan {
  if (!plan.stepsType || !Array.isArray(plan.fixedValue ?? argument)) return plan;
  const fixed = plan.fixedFields[0]?.path.join('.');
  if (fixed)
    throw new Refusal(`\`body\`: a list of steps cannot carry \`${fixed}\`, which this server sets. Give an object.`);
  return { ...plan, mediaType: plan.stepsType };
}

export async function encodeBody(
  planned: BodyPlan,
  schema: Schema,
  argument: unknown,
  readFile: CallContext['readFile'],
): Promise<EncodedBody | undefined> {
  const plan = planFor(planned, argument);
  const value = bodyValue(plan, argument);
  if (value === undefined) return undefined;
  const [empty] = vanishingFields(plan, value);
  if (empty !== undefined) throw vanishing(`\`body.${empty}\``, listOf(schema.required).includes(empty));
  switch (plan.kind) {
    case 'json':
      return { body: printExact(value), contentType: textType(plan.mediaType, 'application/json') };
    case 'form':
      return { body: formText(value, plan.source), contentType: textType(plan.mediaType, FORM) };
    case 'text':
      return { body: scalarText(value), contentType: textType(plan.mediaType, 'text/plain; charset=utf-8') };
    case 'binary':
      return binaryBody(value, plan, readFile);
    case 'multipart':
      return (await import('./multipart.ts')).multipartBody(value, plan, readFile);
  }
}
