import { isObject, type Json, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { essence } from '../../base/media-type.ts';
import { oncePer } from '../../base/once.ts';
import { dereference, resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { optOut } from '../../document/opt-out.ts';
import { OUTLINE_MARK } from '../../document/paths.ts';
import type { Rules } from '../../settings/presets.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Operation, SkippedOperation } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { type Declared, declaredParameters } from '../inputs/declared-parameters.ts';
import { safeArgumentName } from '../naming/argument-names.ts';
import { bodyContentOf } from '../operations.ts';
import { FIRST_CHOICES } from '../output-schema.ts';
import { loginOperations } from '../security/session-login.ts';
import { targetOf } from '../translation/inheritance.ts';
import { matchPatterns } from './patterns.ts';
import { whyUncheckable } from './pinned-body.ts';
import { whyWrite } from './reads.ts';

const SCALARS = new Set<Json | undefined>(['string', 'number', 'integer', 'boolean', 'null']);

function isScalar(schema: JsonObject | undefined): boolean {
  if (schema?.type !== undefined) return [schema.type].flat().every((type) => SCALARS.has(type));
  return Array.isArray(schema?.enum) && schema.enum.every((value) => value === null || typeof value !== 'object');
}

function isPlainParameter(document: Document, { source, location }: Declared): boolean {
  const schema = dereference(document, source.schema ?? { type: 'string' })?.value;
  if ((source.style ?? 'form') !== 'form' && source.style !== 'simple') return false;
  if (isScalar(schema)) return true;
  const exploded = location === 'query' && source.explode !== false;
  return exploded && schema?.type === 'array' && isScalar(dereference(document, schema.items)?.value);
}

const referencesIn = oncePer((value: JsonObject | Json[]): string[] =>
  Object.entries(value).flatMap(([key, member]) => {
    if (key === '$ref' && typeof member === 'string') return [member];
    return typeof member === 'object' && member !== null && !/^examples?$/.test(key) ? referencesIn(member) : [];
  }),
);

const cleanReferences = oncePer((_: Document) => new Set<string>());

function foreignReference(document: Document, values: Json[]): string | undefined {
  const clean = cleanReferences(document);
  const pending = new Set(referencesIn(values));
  for (const reference of pending) {
    if (clean.has(reference)) continue;
    const target = foreignEntry('schemas', [{ $ref: reference }]) ? undefined : targetOf(document, reference);
    if (!target) return reference;
    if (isObject(target.value)) for (const next of referencesIn(target.value)) pending.add(next);
  }
  for (const reference of pending) clean.add(reference);
  return undefined;
}

/** The first of these that is a `$ref` to anything but an entry of this section of `components`. */
function foreignEntry(section: string, values: (Json | undefined)[]): string | undefined {
  const references = values.flatMap((value) => textOf(objectOf(value).$ref) ?? []);
  return references.find((reference) => reference.replace(/[^/]+$/, '') !== `#/components/${section}/`);
}

function whyTooComplex(
  document: Document,
  rules: Rules,
  operation: Operation,
  parameters: Declared[],
): string | undefined {
  const inUrl = parameters.filter(({ location }) => location !== 'header' && location !== 'cookie');
  const complex = inUrl.find((parameter) => !isPlainParameter(document, parameter));
  if (complex)
    return `Its ${complex.location} parameter \`${complex.name}\` is not a scalar or an exploded query array of scalars.`;
  const { source, pathItem } = operation;
  const names = [...inUrl.map(({ name }) => safeArgumentName(name, rules)), ...(source.requestBody ? ['body'] : [])];
  const clash = names.find((name, index) => names.indexOf(name) !== index);
  if (clash) return `Two of its arguments would be called \`${clash}\`.`;
  const isJson = (type: string) => essence(type) === 'application/json';
  const schemaIn = (content: JsonObject) => objectOf(content[Object.keys(content).find(isJson) ?? '']).schema;
  const responses = FIRST_CHOICES.map((status) => objectOf(source.responses)[status]);
  const outputs = responses.map((response) => schemaIn(objectOf(resolved(document, response).content)));
  const chosen = outputs.findIndex(Boolean);
  const output = outputs[chosen];
  // A response that is no object is passed on as text, and its schema is not read.
  const isRead = resolved(document, output).type === 'object' && !foreignEntry('schemas', [output]);
  const foreign =
    foreignEntry('parameters', [...listOf(pathItem.parameters), ...listOf(source.parameters)]) ??
    foreignEntry('requestBodies', [source.requestBody]) ??
    foreignEntry('responses', chosen < 0 ? responses : responses.slice(0, chosen + 1)) ??
    foreignReference(document, [
      ...inUrl.map((parameter) => parameter.source.schema ?? null),
      schemaIn(bodyContentOf(document, operation)) ?? null,
      (isRead && output) || null,
    ]);
  return foreign && `It refers to ${foreign}, which is not a whole component of the right kind.`;
}

/** Why the modelled system cannot make a tool of this operation. The default rules support every one. */
function whyUnsupported(document: Document, rules: Rules, operation: Operation): string | undefined {
  if (rules.otherBodies === 'unsupported') {
    const types = Object.keys(bodyContentOf(document, operation));
    if (types.length > 0 && !types.some((type) => essence(type) === 'application/json')) {
      return 'Its request body has no application/json content.';
    }
  }
  const refuses = {
    header: rules.headerParameters === 'drop-optional',
    cookie: rules.cookieParameters === 'drop-optional',
  };
  if (!refuses.header && !refuses.cookie && rules.complexInput === 'supported') return undefined;
  const parameters = declaredParameters(document, operation);
  const needed = parameters.find(
    ({ location, required }) => required && (location === 'header' || location === 'cookie') && refuses[location],
  );
  if (needed) return `It requires the ${needed.location} \`${needed.name}\`.`;
  return rules.complexInput === 'unsupported' ? whyTooComplex(document, rules, operation, parameters) : undefined;
}

type Skip = Omit<SkippedOperation, 'operation'>;

function whyNotServed(document: Document, settings: ResolvedSettings, operation: Operation): Skip | undefined {
  const { rules } = settings;
  if (operation.source[OUTLINE_MARK] === 'removed') return { cause: 'filter', reason: 'An overlay removes it.' };
  if (operation.source[OUTLINE_MARK] === 'waiting') {
    return { cause: 'waiting', reason: 'It waits to be accepted, and this bundle holds only its route.' };
  }
  if (operation.source[OUTLINE_MARK]) {
    return {
      cause: 'filter',
      reason: 'It was left out of this export. Export again from the whole document to serve it.',
    };
  }
  const extension = rules.vendorExtensions ? optOut(document, operation) : undefined;
  if (extension) return { cause: 'opted-out', reason: `The document opts it out with \`${extension}\`.` };
  if (settings.readOnly && !operation.safe) {
    return { cause: 'read-only', reason: `\`readOnly\` is set, and ${whyWrite(operation)}.` };
  }
  if (operation.deprecated && settings.deprecated !== 'keep') {
    const cause = settings.deprecated === 'skip' ? 'deprecated' : 'unsupported';
    return { cause, reason: 'It is deprecated; `deprecated: keep` keeps it.' };
  }
  if (rules.missingId === 'skip' && !operation.source.operationId) {
    return { cause: 'no-operation-id', reason: 'It has no operationId, which this preset needs.' };
  }
  const unsupported = whyUnsupported(document, rules, operation);
  return unsupported ? { cause: 'unsupported', reason: unsupported } : undefined;
}

/** Gives the reason for which an operation gets no tool, if there is one. */
export function createSelection(
  document: Document,
  settings: ResolvedSettings,
  routes: Operation[],
  used: OperationContext['used'],
) {
  const included = matchPatterns(settings.include, routes, 'include');
  const excluded = matchPatterns(settings.exclude, routes, 'exclude');
  const logins = loginOperations(settings, routes);
  return (operation: Operation): Skip | undefined => {
    const [includes, excludes] = [included(operation), excluded(operation)];
    for (const pattern of includes) used('include', pattern);
    for (const pattern of excludes) used('exclude', pattern);
    if (logins.has(operation)) return { cause: 'opted-out', reason: 'It starts the session that `auth` declares.' };
    if (excludes.length > 0) return { cause: 'filter', reason: `It matches \`${excludes[0]}\` in \`exclude\`.` };
    if (settings.include.length > 0 && includes.length === 0) {
      return { cause: 'filter', reason: 'It matches nothing in `include`.' };
    }
    const skip = whyNotServed(document, settings, operation);
    const unchecked = skip ? undefined : whyUncheckable({ document, settings, operation, used });
    return unchecked ? { cause: 'unsupported', reason: unchecked } : skip;
  };
}
