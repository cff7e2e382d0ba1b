import { isObject, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { essence, isXmlType } from '../../base/media-type.ts';
import { child, dereference, resolved } from '../../base/pointer.ts';
import { examplesOf } from '../../document/examples.ts';
import { type Expand, withoutProperties } from '../../schema/fields.ts';
import { allowedValues, propertiesOf, READ_ONLY } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { isCredentialName } from '../../settings/credential-names.ts';
import type { BodyPlan, CallPlan, Schema } from '../catalog.ts';
import { isUnchecked, type OperationContext } from '../context.ts';
import { bodyContentOf, SAFE_METHODS } from '../operations.ts';
import { plainText, withSentence } from '../plain-text.ts';
import { pinBody, reserveInFile } from '../restrictions/pinned-body.ts';
import { EACH_ITEM } from '../restrictions/pinned-fields.ts';
import { warnOfUndeclaredCredential } from '../security/requirements.ts';
import { isMerged, patchSchema } from '../translation/merge-patch.ts';
import { AWS_QUERY_WARNING, mislabelsJson, repeatsCredential, usesAwsQueryBody } from '../vendors/quirks.ts';
import { reportOtherJson, reportUnsupportedEncoding } from './body-diagnostics.ts';
import { type BodyMedia, chooseMedia } from './body-media.ts';
import { asParts, fileSchema, withFileFields } from './file-parts.ts';
import type { Input } from './input.ts';
import { patchForms, stepSchema, withSteps } from './patch-forms.ts';

const MAX_NAMED_FIELDS = 40;

/** A JSON body that has examples and no schema takes their type, or a client's JSON text would go out as a string. */
function exampleSchema({ document, settings }: OperationContext, media: BodyMedia): JsonObject | undefined {
  if (!settings.rules.repairSchemas || media.kind !== 'json') return undefined;
  const examples = examplesOf(media.source, document);
  if (examples.length === 0) return undefined;
  if (examples.every(isObject)) return { type: 'object' };
  return examples.every(Array.isArray) ? { type: 'array' } : undefined;
}

function structuredSchema(
  context: OperationContext,
  input: Input,
  body: JsonObject,
  media: BodyMedia,
  pointer: string,
): Schema {
  const { rules } = context.settings;
  const whole = input.use(
    input.translator.translate(() => media.source.schema ?? exampleSchema(context, media), pointer),
  );
  const isPatch = rules.lenientArguments && isMerged(context.operation.method, media.mediaType);
  const schema = isPatch ? patchSchema(whole, input.translator) : whole;
  const description = rules.rewriteDescriptions && (schema.description ?? plainText(textOf(body.description) ?? ''));
  // Authors often leave out `type: object`, and then a client's JSON text would go out as a string.
  const isUntypedObject =
    rules.repairSchemas &&
    schema.type === undefined &&
    (schema.properties !== undefined || media.kind === 'form' || media.kind === 'multipart');
  return { ...(isUntypedObject && { type: 'object' }), ...schema, ...(description && { description }) };
}

/** A body that the model writes out itself. Its schema's fields are named, as the only guide that there is. */
function textSchema(context: OperationContext, declared: Schema, media: BodyMedia): Schema {
  const type = essence(media.mediaType);
  const fields = Object.keys(propertiesOf(declared)).slice(0, MAX_NAMED_FIELDS);
  if (typesOf(declared).includes('string'))
    return { ...declared, description: withSentence(textOf(declared.description), `Sent as ${type}.`) };
  context.report('text-body', `The ${type} body is one string, which the API checks.`);
  const written = objectOf(media.source.schema);
  const root =
    isXmlType(type) &&
    (textOf(objectOf(resolved(context.document, written).xml).name) ?? textOf(written.$ref)?.split('/').at(-1));
  const guide = `The ${type} text${root ? `, with the root element <${root}>` : ''}${fields.length > 0 ? `. Fields: ${fields.join(', ')}` : ''}.`;
  return { type: 'string', description: withSentence(textOf(declared.description), guide) };
}

function withholdCredentials(context: OperationContext, plan: BodyPlan, schema: Schema, secured: boolean): void {
  for (const [name, field] of Object.entries(propertiesOf(schema))) {
    if (plan.omittedFields.some((path) => path[0] === name)) continue;
    if (secured && repeatsCredential(context, name, 'body', textOf(field.description))) {
      context.report('credential-hidden', `\`body.${name}\` carries a credential, so it is not an argument.`);
      plan.omittedFields.push([name]);
      plan.reserved.push({ name });
    } else if (!secured && isCredentialName(name) && /token|key/i.test(name)) {
      warnOfUndeclaredCredential(context, `body.${name}`);
    }
  }
}

/** Unions nest no deeper in real bodies, and one may refer to itself. */
const MAX_UNION_DEPTH = 3;

function takesEmptyObject(schema: Schema, expand: Expand, depth = 0): boolean {
  const { required, minProperties, anyOf, oneOf } = schema;
  if (listOf(required).length > 0 || minProperties || depth > MAX_UNION_DEPTH) return false;
  const branches = listOf(anyOf ?? oneOf).map((branch) => expand(objectOf(branch)));
  if (branches.length > 0) return branches.some((branch) => takesEmptyObject(branch, expand, depth + 1));
  return schema.type === undefined ? !allowedValues(schema) : typesOf(schema).includes('object');
}

/** Many frameworks answer 400 or 415 to a request without JSON, although their generators call the body optional. */
function defaultsToEmpty(
  { document, settings, operation }: OperationContext,
  plan: BodyPlan,
  schema: Schema,
  expand: Expand,
): boolean {
  if (!settings.rules.vendorQuirks || plan.kind !== 'json' || plan.mediaType === plan.stepsType) return false;
  const isDeclared = Object.keys(bodyContentOf(document, operation)).length > 0;
  return isDeclared && /^(POST|PUT|PATCH|QUERY)$/.test(operation.method) && takesEmptyObject(expand(schema), expand);
}

function addFields(
  context: OperationContext,
  input: Input,
  plan: BodyPlan,
  declared: Schema,
  secured: boolean,
  declaredStep: Schema | undefined,
): BodyPlan | undefined {
  const { expand } = input.translator;
  const unpinned = pinBody(input, plan, declared, isUnchecked(context));
  withholdCredentials(context, plan, expand(declared), secured);
  const omitted = plan.omittedFields.flatMap((path) => (path.length === 1 ? path : []));
  const schema = withoutProperties(unpinned, omitted, expand);
  plan.defaultsToEmpty = defaultsToEmpty(context, plan, schema, expand);
  // A list of steps has no place for a fixed field.
  const step = plan.fixedFields.length === 0 ? declaredStep : undefined;

  const hasNoFields =
    schema.type === 'object' &&
    Object.keys(propertiesOf(schema)).length === 0 &&
    !(schema.anyOf || schema.oneOf || schema.allOf || schema.patternProperties);
  const isClosed =
    schema.additionalProperties === false ||
    (plan.omittedFields.length + plan.fixedFields.length > 0 &&
      schema.additionalProperties === undefined &&
      Object.keys(propertiesOf(declared)).length > 0);
  const takesUnlisted = schema[READ_ONLY] !== undefined || isUnchecked(context);
  if (hasNoFields && isClosed && !takesUnlisted && !step && context.settings.rules.vendorQuirks) {
    context.report('empty-body', 'The body has no field to ask for, so there is no `body` argument.');
    if (plan.fixedFields.length > 0) return { ...plan, listed: false };
    const isNeeded = plan.required && plan.kind === 'json' && !SAFE_METHODS.has(context.operation.method);
    return isNeeded || plan.defaultsToEmpty ? { ...plan, listed: false, fixedValue: {} } : undefined;
  }
  // With its required fields all fixed, the caller has nothing that it must add.
  const isFilled = plan.fixedFields.some(({ path }) => !path.includes(EACH_ITEM)) && schema.type !== 'array';
  const required =
    plan.required && !(hasNoFields && isClosed && takesUnlisted) && (!isFilled || schema.required !== undefined);
  if (plan.kind === 'multipart')
    input.add('body', withFileFields(schema, expand, true), required, withFileFields(schema, expand, false));
  else input.add('body', step ? withSteps(schema, step, plan.mediaType) : schema, required);
  return plan;
}

function bodyMedia(context: OperationContext, body: JsonObject, place: string): BodyMedia {
  const asJson = { mediaType: 'application/json', kind: 'json' } as const;
  const media = chooseMedia(context.document, objectOf(body.content)) ?? { key: '', source: {}, ...asJson };
  if (!mislabelsJson(context, media)) return media;
  context.report(
    'upload-as-json',
    'The body is a resource under the media type of an upload, so it is sent as JSON.',
    place,
  );
  return { ...media, ...asJson };
}

/** Under `validate: false`, a method that can have a body takes one although the document gives it none. */
function undeclaredBody(context: OperationContext, input: Input): JsonObject | undefined {
  if (!isUnchecked(context) || input.has('body') || /^(GET|HEAD|OPTIONS|TRACE)$/.test(context.operation.method))
    return undefined;
  const schema = { type: ['object', 'array'], description: 'JSON, if the API needs any.' };
  return { content: { 'application/json': { schema } } };
}

export function planBody(
  context: OperationContext,
  input: Input,
  security: CallPlan['security'],
): BodyPlan | undefined {
  const { document, operation, settings, report } = context;
  const requestBody = operation.source.requestBody ?? undeclaredBody(context, input);
  if (requestBody === undefined) return undefined;
  const place = `${operation.pointer}/requestBody`;
  const found = dereference(document, requestBody, place);
  if (!found) report('missing-reference', 'The request body cannot be read, so any JSON is accepted.', place);
  const { value: body, pointer } = found ?? { value: {} as JsonObject, pointer: place };
  const { media, steps } = patchForms(context, objectOf(body.content), bodyMedia(context, body, place));
  if (media.kind !== 'json' && settings.rules.otherBodies === 'drop') {
    report('input-dropped', `This preset's system does not send the ${essence(media.mediaType)} body.`, place);
    return undefined;
  }
  if (body.content && !media.key.includes('/'))
    report(
      'invalid-schema',
      `The body has no valid media type, so it is sent as ${media.mediaType || 'bytes'}.`,
      place,
    );
  if (media.kind === 'json')
    reportOtherJson(context, objectOf(body.content), steps ? [media.key, steps.key] : [media.key], place);
  if (usesAwsQueryBody(context)) report('aws-query-protocol', AWS_QUERY_WARNING, place);

  const { mediaType, kind, source } = media;
  const plan: BodyPlan = {
    listed: true,
    mediaType,
    kind,
    required: body.required === true,
    ...(steps && { stepsType: steps.mediaType }),
    merges: isMerged(operation.method, mediaType),
    fixedFields: [],
    omittedFields: [],
    reserved: [],
    source,
  };
  const mediaPointer = child(`${pointer}/content`, media.key);
  const schemaPointer = `${mediaPointer}/schema`;
  const pin = input.takePin(['body']);
  // A list that is fixed for a PATCH of two forms follows the other form's schema.
  if (pin && (kind === 'json' || kind === 'form') && !steps)
    input.noteFixed(pin, () => [structuredSchema(context, input, body, media, schemaPointer)], kind === 'json');
  if (pin) return pin.kind === 'fixed' ? { ...plan, listed: false, fixedValue: pin.value } : undefined;

  reportUnsupportedEncoding(context, media, mediaPointer);
  const written = structuredSchema(context, input, body, media, schemaPointer);
  const declared = kind === 'multipart' ? asParts(context, written, schemaPointer) : written;
  const step = steps && stepSchema(input, steps, `${pointer}/content`);
  if (kind !== 'text' && kind !== 'binary') return addFields(context, input, plan, declared, security.length > 0, step);
  reserveInFile(input, plan);
  const expanded = input.translator.expand(declared);
  if (kind === 'binary' && expanded.properties)
    report('text-body', `The ${essence(mediaType)} body is one file, which the API checks.`);
  const schema = kind === 'text' ? textSchema(context, expanded, media) : fileSchema(expanded.description);
  input.add('body', schema, plan.required);
  return plan;
}
