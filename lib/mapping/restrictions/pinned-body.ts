import { closestName, overlappingName } from '../../base/closest-name.ts';
import { type JsonObject, objectOf, own } from '../../base/json.ts';
import { essence, hasFieldsType, isJsonType } from '../../base/media-type.ts';
import type { Expand } from '../../schema/fields.ts';
import { propertiesOf, READ_ONLY } from '../../schema/keywords.ts';
import type { BodyPlan, PinEntry, Schema, UndeclaredField } from '../catalog.ts';
import { type OperationContext, operationSettings } from '../context.ts';
import { chooseMedia } from '../inputs/body-media.ts';
import type { Input } from '../inputs/input.ts';
import { bodyContentOf } from '../operations.ts';
import { lineage } from '../translation/inheritance.ts';
import { mislabelsJson } from '../vendors/quirks.ts';
import { fieldOf, hasPins, parameterNames, pinEntries, reservedFor, strongestFirst } from './pinned-arguments.ts';
import { EACH_ITEM, pinField } from './pinned-fields.ts';
import { isSameName, partsOf, splitName, startsWith } from './wire-names.ts';

// `fixed` and `omit` for the fields of a body.

/** The items of a JSON Patch are steps, and a field laid on them would set nothing. */
function isPatch({ translator }: Input, { mediaType }: BodyPlan, schema: Schema): boolean {
  const inItems = (name: string) => pinField(schema, name, translator.expand).paths[0]?.[0] === EACH_ITEM;
  return mediaType.includes('json-patch') || (inItems('op') && inItems('path'));
}

/**
 * Gives the schema without the fields that are pinned. A source-wide value is sent where the body declares that field,
 * and an operation's own always. Declared or not, the field is reserved.
 */
export function pinBody(input: Input, plan: BodyPlan, declared: Schema, isUnchecked: boolean): Schema {
  const { expand } = input.translator;
  const found = input.entries.flatMap((entry) => {
    const name = fieldOf(entry);
    if (name === undefined) return [];
    const { paths, schemas, lookalikes, searched } = pinField(declared, name, expand);
    const isReadOnly = searched.some(({ object, dotted }) => own(objectOf(object[READ_ONLY]), dotted));
    // Calls take a read-only field, so omitting one has an effect although the schema lacks it.
    if (isReadOnly && entry.pin.kind === 'omit') input.take(entry);
    const exact = paths.some((path) => path.filter((key) => key !== EACH_ITEM).join('.') === name);
    return { entry, name, paths, schemas, lookalikes, exact };
  });
  const decided = new Set<string>();
  let schema = declared;
  for (const { entry, name, paths, schemas, lookalikes } of strongestFirst(found)) {
    const { pin, specific } = entry;
    if (paths.length > 0 || specific) input.take(entry);
    input.pinned.body.push(reservedFor(name, pin));
    const chosen = paths.length === 0 && specific && !isPatch(input, plan, declared) ? [name.split('.')] : paths;
    const fresh = chosen.filter((path) => !decided.has(JSON.stringify(path)));
    if (fresh.length === 0 && plan.reserved.some((other) => isSameName(other.name, name))) continue;
    for (const path of fresh) {
      decided.add(JSON.stringify(path));
      if (pin.kind === 'fixed') plan.fixedFields.push({ path, value: pin.value });
      else plan.omittedFields.push(path);
    }
    if (fresh.length > 0) input.noteFixed(pin, () => schemas, plan.kind === 'json');
    if (chosen.length > 0) schema = pinField(schema, name, expand).schema;
    const keys = pin.kind === 'fixed' && fresh.length > 0 ? fresh.flat() : undefined;
    plan.reserved.push({ ...reservedFor(name, pin), keys, lookalikes });
  }
  plan.undeclared = found
    .filter(({ entry, paths }) => entry.specific && paths.length === 0 && !isPatch(input, plan, declared))
    .map(({ entry }) => undeclaredField(entry, schema, expand));
  reserveParameterNames(input, plan, declared);
  // A list of texts has no fields, whatever the texts look like.
  const isTextList = declared.type === 'array' && expand(objectOf(declared.items)).type === 'string';
  if (isTextList && !isUnchecked) plan.reserved = [];
  return schema;
}

/** `schema` lacks the fields that other entries pin, so none of those is taken for what this one meant. */
function undeclaredField(entry: PinEntry, schema: Schema, expand: Expand): UndeclaredField {
  const { searched } = pinField(schema, fieldOf(entry) ?? '', expand);
  const rest = searched.toSorted((a, b) => a.dotted.length - b.dotted.length)[0]?.dotted ?? '';
  const objects = searched
    .flatMap(({ object, dotted }) => (dotted === rest ? [object] : []))
    .filter(({ properties, type, anyOf, oneOf }) => properties || (type === 'object' && !anyOf && !oneOf));
  const fields = objects.flatMap((object) => Object.keys(propertiesOf(object)));
  if (fields.length === 0) return { entry, object: 'free-form' };
  const [missing = '', ...below] = splitName(rest);
  // A near name counts as a typo and stops the load, so it must be very near: `role` is not `note`.
  const near = closestName(missing, fields, 7) ?? overlappingName(missing, fields);
  const isClosed = objects.every((object) => object.additionalProperties === false && !object.patternProperties);
  const meant = near && [...splitName(entry.key).slice(0, -below.length - 1), near, ...below].join('.');
  return { entry, meant, object: isClosed ? 'closed' : 'open' };
}

/**
 * Rails, Laravel and servlets read the query and the body as one set of names. A declared field is spared where this
 * operation has no such query parameter: a list's filter `state` is not the `state` that an update sets.
 */
function reserveParameterNames({ entries, pinned, translator }: Input, plan: BodyPlan, declared: Schema): void {
  for (const reserved of [...pinned.query, ...parameterNames(entries)]) {
    const isNamed = ({ name }: { name: string }) => isSameName(name, reserved.name);
    const { paths, lookalikes } = pinField(declared, reserved.name, translator.expand);
    const isSpared = !pinned.query.includes(reserved) && (paths.length > 0 || pinned.other.some(isNamed));
    if (!isSpared && !plan.reserved.some(isNamed)) plan.reserved.push({ ...reserved, lookalikes });
  }
}

/** A file or text has no fields to lay a value on, but a call may still label it as JSON. */
export function reserveInFile(input: Input, plan: BodyPlan): void {
  for (const entry of input.entries) {
    const name = fieldOf(entry);
    if (name === undefined) continue;
    if (entry.specific) input.take(entry);
    plan.reserved.push(reservedFor(name, entry.pin));
  }
}

/**
 * Why an operation gets no tool: a field of its body is pinned, and the body is of a kind that cannot be checked.
 * A source-wide entry spares an upload or plain text, which has no fields for the API to read.
 */
export function whyUncheckable(
  context: Pick<OperationContext, 'document' | 'settings' | 'operation' | 'used'>,
): string | undefined {
  const { document, settings, operation, used } = context;
  if (!operation.source.requestBody || !hasPins(settings) || settings.rules.otherBodies === 'drop') return undefined;
  const all = pinEntries({ settings, chosen: operationSettings(settings, operation) });
  const entries = all.filter((entry) => fieldOf(entry) !== undefined);
  if (entries.length === 0 || all.some(({ key }) => key === 'body')) return undefined;
  const content = bodyContentOf(document, operation);
  const media = chooseMedia(document, content);
  if (!media || (media.kind !== 'text' && media.kind !== 'binary') || mislabelsJson(context, media)) return undefined;

  const fieldsOf = (source: JsonObject) =>
    lineage(document, objectOf(source.schema)).flatMap((part) => Object.keys(objectOf(part.properties)));
  const fields = Object.values(content).flatMap((source) => fieldsOf(objectOf(source)));
  const hasFields = fields.length > 0 || hasFieldsType(media.mediaType);
  const blocking = entries.filter(({ specific, pin }) =>
    isJsonType(media.mediaType) ? specific && pin.kind === 'fixed' : specific || hasFields,
  );
  const [first] = blocking;
  if (!first) return undefined;
  for (const entry of blocking) {
    const parts = partsOf(fieldOf(entry) ?? '');
    if (fields.some((field) => startsWith(parts, partsOf(field)))) used(entry.pin.kind, entry.key);
  }
  const remedy = first.specific ? 'Remove that entry' : 'Move that entry under the operations that need it';
  return `\`${first.key}\` in \`${first.pin.kind}\` cannot be enforced on its ${essence(media.mediaType)} body. ${remedy}, or set the whole \`body\` under \`fixed\`.`;
}
