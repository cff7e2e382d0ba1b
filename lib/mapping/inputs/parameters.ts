import { type Json, type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { dereference } from '../../base/pointer.ts';
import { allowedValues, propertiesOf } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';
import { isCredentialName } from '../../settings/credential-names.ts';
import { isReservedHeader } from '../../settings/reserved-headers.ts';
import type { CallPlan, ParameterPlan, ParameterValue, Schema } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { hidesName, nameArguments, safeArgumentName } from '../naming/argument-names.ts';
import { withSentence } from '../plain-text.ts';
import { ADDED_PREFIX, addedParameter, namesBody, reservedFor } from '../restrictions/pinned-arguments.ts';
import { pinKeys } from '../restrictions/pinned-keys.ts';
import { isSameName } from '../restrictions/wire-names.ts';
import { schemeFor, warnOfUndeclaredCredential } from '../security/requirements.ts';
import {
  asksForEncoding,
  impliedApiVersion,
  isAwsSigningParameter,
  onlyValue,
  repeatsCredential,
  spansSegments,
} from '../vendors/quirks.ts';
import type { Declared } from './declared-parameters.ts';
import type { Input } from './input.ts';
import { optionalPathParameters } from './optional-path.ts';
import { resourceShape } from './path-template.ts';

/** The keywords that Swagger writes on the parameter itself, as some 3.x documents still do. */
const SWAGGER_KEYWORDS = ['type', 'format', 'items', 'enum', 'default', 'minimum', 'maximum', 'pattern'];

function contentOf(source: JsonObject): [mediaType: string, media: JsonObject] | undefined {
  const [entry] = source.schema === undefined ? Object.entries(objectOf(source.content)) : [];
  return entry && [entry[0], objectOf(entry[1])];
}

function joinedDescription(outer: string | undefined, inner: string | undefined): string | undefined {
  if (!outer || !inner || outer.includes(inner)) return outer ?? inner;
  return inner.includes(outer) ? inner : withSentence(outer.trim(), inner);
}

/** The parameter's schema with what the parameter itself says about the value. */
function describedSchema({ document, settings: { rules } }: OperationContext, source: JsonObject): Json {
  const written = source.schema ?? contentOf(source)?.[1].schema;
  const bare = SWAGGER_KEYWORDS.filter((keyword) => source[keyword] !== undefined).map((keyword) => [
    keyword,
    source[keyword],
  ]);
  const schema: JsonObject =
    written === undefined ? { type: 'string', ...Object.fromEntries(bare) } : objectOf(written);
  const [outer, inner] = [textOf(source.description), textOf(schema.description)];
  if (!rules.rewriteDescriptions) return { ...schema, description: outer ?? inner };
  const named = dereference(document, Object.values(objectOf(source.examples))[0])?.value;
  return {
    ...schema,
    title: undefined,
    description: joinedDescription(outer, inner),
    example: source.example ?? named?.value ?? named?.dataValue ?? schema.example,
    deprecated: source.deprecated ?? schema.deprecated,
  };
}

function translated(context: OperationContext, { translator }: Input, { source, pointer, variant }: Declared) {
  return translator.translate(() => describedSchema(context, source), `${pointer}/schema`, variant);
}

const GENERATED_HEADER = /(^|[-_])(idempotency[-_]?(key|token)|request[-_]?id)$/i;
const OTHER_REQUEST = /(^|[-_])(original|parent|previous|related|reference|target)[-_]/i;
const UUID_LENGTH = 36;

/** Whether a new UUID will do. It will not for the id of an earlier request, nor for Azure's `return-…-id` switch. */
function isGenerated({ name, location }: Declared, schema: Schema): boolean {
  if (location !== 'header' || !GENERATED_HEADER.test(name) || OTHER_REQUEST.test(name)) return false;
  const isText = schema.type === undefined || typesOf(schema).includes('string');
  return isText && !allowedValues(schema) && Number(schema.maxLength ?? UUID_LENGTH) >= UUID_LENGTH;
}

function isCredential(context: OperationContext, parameter: Declared, security: CallPlan['security']): boolean {
  const { name, location, source } = parameter;
  if (schemeFor(context, parameter)) return true;
  if (security.length === 0) return false;
  if (isAwsSigningParameter(parameter)) return security.flat().some(({ scheme }) => scheme.type === 'aws');
  return repeatsCredential(context, name, location, textOf(source.description));
}

/** Whether the parameter is none of the caller's business, with the diagnostic that says why. */
function isWithheld(context: OperationContext, parameter: Declared, security: CallPlan['security']): boolean {
  const { report, settings } = context;
  const { name, location, pointer } = parameter;
  const { headerParameters, cookieParameters } = settings.rules;
  const rule = location === 'header' ? headerParameters : location === 'cookie' ? cookieParameters : 'argument';
  if (isCredential(context, parameter, security)) {
    if (rule === 'argument' && settings.rules.exposesCredentials) {
      report(
        'gateway-exposes-credential',
        `This preset's system would ask the model for the credential \`${name}\`; here it is no argument.`,
        pointer,
      );
    } else report('credential-hidden', `\`${name}\` carries a credential, so it is not an argument.`, pointer);
  } else if (location === 'header' && /^authorization$/i.test(name)) {
    report(
      'undeclared-credential',
      `The ${name} header is never an argument, and no security scheme sets it.`,
      pointer,
    );
  } else if (
    location === 'header' &&
    (/^(accept|accept-encoding|content-type|cookie)$/i.test(name) || isReservedHeader(name))
  ) {
    report('header-managed', `The server sets the ${name} header, so it is not an argument.`, pointer);
  } else if (rule !== 'argument') {
    report('input-dropped', `This preset's system does not send the ${location} \`${name}\`.`, pointer);
  } else return false;
  return true;
}

/** Generators describe a value that parses from text, such as .NET's `Version`, by its read-only fields. */
function asTextIfReadOnly({ report }: OperationContext, { name, location, pointer }: Declared, schema: Schema): Schema {
  if (location !== 'path' || schema.additionalProperties !== false || Object.keys(propertiesOf(schema)).length > 0)
    return schema;
  report('invalid-schema', `\`${name}\` is an object with nothing to write, so it is a string.`, pointer);
  return { type: 'string', ...(schema.description && { description: schema.description }) };
}

/** Says what the argument's name and schema no longer show. */
function withNameHint(
  { operation, settings }: OperationContext,
  parameter: Declared,
  argument: string,
  schema: Schema,
): Schema {
  const { name, location } = parameter;
  if (argument === name || !settings.rules.rewriteDescriptions) return schema;
  const shape = location === 'path' && resourceShape(operation.key, name.replace(/\+$/, ''));
  const hint = shape ? `Format: ${shape}` : hidesName(argument, parameter, settings.rules) && `Sent as \`${name}\`.`;
  return hint ? { ...schema, description: withSentence(textOf(schema.description), hint) } : schema;
}

/** `keyPlans` receives a plan for each fixed key of an object. */
function asArgument(
  context: OperationContext,
  input: Input,
  parameter: Declared,
  argument: string,
  keyPlans: ParameterPlan[],
): ParameterValue {
  const { report, settings } = context;
  const { name, location, pointer } = parameter;
  const unit = translated(context, input, parameter);
  const schema = withNameHint(context, parameter, argument, asTextIfReadOnly(context, parameter, input.use(unit)));
  if (isGenerated(parameter, schema)) {
    report('header-managed', `The ${name} header is generated for each call, so it is not an argument.`, pointer);
    return { from: 'generated' };
  }
  const quirks = settings.rules.vendorQuirks;
  const constant = quirks ? onlyValue(parameter, schema) : undefined;
  if (constant !== undefined) {
    report('constant-parameter', `\`${name}\` has one possible value, so it is sent and not listed.`, pointer);
    return { from: 'fixed', value: constant };
  }
  if (argument !== name)
    report('argument-renamed', `The ${location} parameter \`${name}\` is the argument \`${argument}\`.`, pointer);
  if (location !== 'path' && isCredentialName(name)) warnOfUndeclaredCredential(context, name, pointer);
  const fallback = quirks ? impliedApiVersion(context, parameter, schema) : undefined;
  if (fallback)
    report('api-version-default', `\`${name}\` is optional; ${fallback} is sent when it is absent.`, pointer);
  const value = { from: 'argument', argument } as const;
  const rest = input.entries.length > 0 ? pinKeys(input, planOf(parameter, value), schema, keyPlans) : schema;
  // With its required keys all pinned, the caller has nothing that it must add.
  const isComplete = rest !== schema && rest.type === 'object' && rest.required === undefined && location !== 'path';
  if (fallback) input.add(argument, { ...schema, default: fallback }, false);
  else input.add(argument, rest, parameter.required && !isComplete);
  return fallback ? { ...value, fallback } : value;
}

function isMultiSegment(context: OperationContext, parameter: Declared, argument: string): boolean {
  const { settings, report } = context;
  const entry = settings.multiSegment.find((each) => each === parameter.name || each === argument);
  if (entry) context.used('multiSegment', entry);
  const spans = entry !== undefined || (settings.rules.vendorQuirks && spansSegments(context, parameter));
  if (spans)
    report('multi-segment', `\`${parameter.name}\` spans path segments, so its slashes are kept.`, parameter.pointer);
  return spans;
}

function planOf(parameter: Pick<Declared, 'name' | 'location' | 'source'>, value: ParameterValue): ParameterPlan {
  const { name, location, source } = parameter;
  const style = textOf(source.style) ?? (location === 'query' || location === 'cookie' ? 'form' : 'simple');
  const explode = typeof source.explode === 'boolean' ? source.explode : style === 'form' || style === 'cookie';
  const mediaType = contentOf(source)?.[0];
  const allowReserved = source.allowReserved === true;
  return { name, in: location, value, style, explode, allowReserved, mediaType, multiSegment: false, source };
}

function headerSetting({ settings }: OperationContext, { location, name }: Declared): string | undefined {
  if (location !== 'header') return undefined;
  return Object.entries(settings.headers).find(([header]) => header.toLowerCase() === name.toLowerCase())?.[1];
}

/** The entries that are written `query:NAME`, and that no declared parameter has taken. */
function addedPlans(input: Input): ParameterPlan[] {
  return input.entries.flatMap((entry) => {
    const name = addedParameter(entry.key);
    const pin = name !== undefined && input.pins.has(entry) && input.takePin([entry.key]);
    // A key of an object parameter may have that name, and is sent already.
    if (!pin || input.pinned.query.some((other) => isSameName(other.name, name))) return [];
    input.pinned.query.push(reservedFor(name, pin));
    if (pin.kind === 'omit') return [];
    return planOf({ name, location: 'query', source: {} }, { from: 'fixed', value: pin.value });
  });
}

/** Decides where each parameter's value comes from, and adds those that are arguments to the input. */
export function planParameters(
  context: OperationContext,
  input: Input,
  declared: Declared[],
  security: CallPlan['security'],
): ParameterPlan[] {
  const { rules } = context.settings;
  const hasBody = context.operation.source.requestBody !== undefined;
  const offered = declared.filter((parameter) => {
    // An entry that names a withheld parameter has had its effect.
    if (!isWithheld(context, parameter, security)) return true;
    input.takePin([parameter.name]);
    return false;
  });
  const plans: ParameterPlan[] = [];
  const keyPlans: ParameterPlan[] = [];
  const named = nameArguments(offered, hasBody ? ['body'] : [], rules);
  // A document that declares both `q` and `Q` tells them apart.
  const isDeclared = (key: string) => [...named].some(([{ name }, argument]) => key === name || key === argument);
  const optional = optionalPathParameters(context, declared);
  for (const [written, argument] of named) {
    const optionalSegment = optional.has(written);
    const parameter = optionalSegment ? { ...written, required: false } : written;
    const { name, location, pointer } = parameter;
    if (optionalSegment)
      context.report('optional-segment', `\`${name}\` is marked optional, so the path may end before it.`, pointer);
    const aliases = name === argument || (name === 'body' && hasBody) ? [] : [name, safeArgumentName(name, rules)];
    const pin = input.takePin(
      [argument, ...aliases, ...(location === 'query' ? [ADDED_PREFIX + name] : [])],
      (entry) => {
        const key = (location === 'query' && addedParameter(entry.key)) || entry.key;
        return isSameName(key, name) && !namesBody(entry) && (location === 'header' || !isDeclared(key));
      },
    );
    if (pin && location === 'query') input.pinned.query.push(reservedFor(name, pin));
    else if (pin) input.pinned.other.push(reservedFor(name, pin));
    if (pin?.kind === 'omit' && !optionalSegment) {
      if (location === 'path')
        input.refuse(`The path needs \`${name}\`, which \`omit\` leaves out. Give it a value under \`fixed\` instead.`);
      continue;
    }
    if (pin) input.noteFixed(pin, () => [translated(context, input, parameter).schema], false);
    const fixed = pin ? (pin.kind === 'fixed' ? pin.value : '') : headerSetting(context, parameter);
    const value: ParameterValue =
      fixed === undefined ? asArgument(context, input, parameter, argument, keyPlans) : { from: 'fixed', value: fixed };
    const plan = planOf(parameter, value);
    if (location === 'path') {
      plan.multiSegment = isMultiSegment(context, parameter, argument);
      plan.optionalSegment = optionalSegment;
      plan.mayBeEncoded = rules.vendorQuirks && asksForEncoding(context.document, parameter);
    }
    plans.push(plan);
  }
  plans.push(...addedPlans(input));
  return [...plans, ...keyPlans.filter((key) => !plans.some((plan) => plan.in === key.in && plan.name === key.name))];
}

/** A server URL's own query, which every request carries. */
export function serverQueryPlans(query: [string, string][], planned: ParameterPlan[]): ParameterPlan[] {
  return query
    .filter(([name]) => !planned.some((plan) => plan.in === 'query' && plan.name === name))
    .map(([name, value]) => planOf({ name, location: 'query', source: {} }, { from: 'fixed', value }));
}
