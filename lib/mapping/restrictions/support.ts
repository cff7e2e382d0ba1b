import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../base/json.ts';
import { essence } from '../../base/media-type.ts';
import { oncePer } from '../../base/once.ts';
import { dereference } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import type { Rules } from '../../settings/presets.ts';
import type { Operation } from '../catalog.ts';
import { type Declared, declaredParameters } from '../inputs/declared-parameters.ts';
import { safeArgumentName } from '../naming/argument-names.ts';
import { targetOf } from '../schema/inheritance.ts';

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
    const target = reference.startsWith('#/components/') ? targetOf(document, reference) : undefined;
    if (!target) return reference;
    if (isObject(target.value)) for (const next of referencesIn(target.value)) pending.add(next);
  }
  for (const reference of pending) clean.add(reference);
  return undefined;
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
  const foreign = foreignReference(document, [
    ...listOf(pathItem.parameters),
    ...listOf(source.parameters),
    source.requestBody ?? null,
  ]);
  return foreign && `It refers to ${foreign}, which is not among the document's components.`;
}

/** Why the modelled system cannot make a tool of this operation. The default rules support every one. */
export function whyUnsupported(document: Document, rules: Rules, operation: Operation): string | undefined {
  if (rules.otherBodies === 'unsupported') {
    const types = Object.keys(objectOf(dereference(document, operation.source.requestBody)?.value.content));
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
