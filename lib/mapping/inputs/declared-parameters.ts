import { isObject, type Json, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { dereference } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { MAX_FLATTENED_PARTS } from '../../schema/all-of.ts';
import { isHeaderName } from '../../settings/reserved-headers.ts';
import type { Operation, ParameterLocation } from '../catalog.ts';
import type { Report } from '../diagnostics.ts';
import { lineage } from '../translation/inheritance.ts';

const LOCATIONS: readonly string[] = ['path', 'query', 'header', 'cookie', 'querystring'] satisfies ParameterLocation[];

export interface Declared {
  /** For a path parameter, exactly as its template spells it. */
  name: string;
  location: ParameterLocation;
  required: boolean;
  source: JsonObject;
  /** Where the Parameter Object stands; many operations may share it. */
  pointer: string;
  /** Tells apart the uses of one object that differ, as beside a `$ref`. */
  variant: string;
}

export function wireKey(location: string, name: string): string {
  return `${location} ${location === 'header' ? name.toLowerCase() : name}`;
}

function readParameter(document: Document, entry: Json, place: string, report: Report): Declared | undefined {
  const target = dereference(document, entry, place);
  if (!target) {
    const reference = textOf(objectOf(entry).$ref);
    if (reference)
      report('missing-reference', `The parameter ${reference} does not exist, so it cannot be sent.`, place);
    else report('invalid-parameter', 'This is not a parameter, so it is ignored.', place);
    return undefined;
  }
  const { value: source, pointer } = target;
  const name = textOf(source.name);
  const location = String(source.in).toLowerCase() as ParameterLocation;
  if (!name || !LOCATIONS.includes(location) || (location === 'header' && !isHeaderName(name.trim()))) {
    const which = `\`${name ?? ''}\` in \`${textOf(source.in) ?? ''}\``;
    report('invalid-parameter', `The parameter ${which} has no usable name or location, so it cannot be sent.`, place);
    return undefined;
  }
  return {
    name: location === 'header' ? name.trim() : name,
    location,
    required: location === 'path' || source.required === true || source.required === 'true',
    source,
    pointer,
    variant: pointer === place || bareReference(entry) ? '' : place,
  };
}

function bareReference(entry: Json): string | undefined {
  return isObject(entry) && typeof entry.$ref === 'string' && Object.keys(entry).length === 1 ? entry.$ref : undefined;
}

/** Large APIs refer to the same few parameters from thousands of operations. */
const sharedParameters = oncePer((_: Document) => new Map<string, Declared>());

/** Makes the path parameters exactly the placeholders of the path, since no other request can be built. */
function matchPlaceholders(operation: Operation, found: Map<string, Declared>, report: Report): Declared[] {
  const route = operation.path.split('#')[0] ?? '';
  const placeholders = new Set(route.match(/(?<=\{)[^{}]+(?=\})/g));
  const parameters: Declared[] = [];
  const claim = (parameter: Declared) =>
    [parameter.name, `${parameter.name}+`, `+${parameter.name}`, `${parameter.name}*`].find((name) =>
      placeholders.delete(name),
    );

  for (const parameter of found.values()) {
    // A path such as `/search?q={q}` has a placeholder for a query parameter.
    const inQuery =
      parameter.location === 'query' &&
      route.includes('?') &&
      route.indexOf(`{${parameter.name}}`) > route.indexOf('?');
    const name =
      parameter.location === 'path' || (inQuery && !found.has(wireKey('path', parameter.name)))
        ? claim(parameter)
        : undefined;
    if (name === parameter.name && parameter.location === 'path') parameters.push(parameter);
    else if (name) parameters.push({ ...parameter, name, location: 'path', required: true });
    else if (parameter.location !== 'path') parameters.push(parameter);
    else
      report(
        'unused-path-parameter',
        `The path has no {${parameter.name}}, so that parameter is not sent.`,
        parameter.pointer,
      );
  }
  for (const name of placeholders) {
    report('undeclared-path-parameter', `{${name}} is not declared, so it is a required string.`);
    const source = { name, in: 'path', schema: { type: 'string' } };
    parameters.push({ name, location: 'path', required: true, source, pointer: '', variant: 'undeclared' });
  }
  return parameters;
}

/** The path item's parameters, overridden by the operation's. */
export function declaredParameters(document: Document, operation: Operation, report: Report = () => {}): Declared[] {
  const found = new Map<string, Declared>();
  const shared = sharedParameters(document);
  const readList = (owner: JsonObject, pointer: string) => {
    for (const [index, entry] of listOf(owner.parameters).entries()) {
      const reference = bareReference(entry);
      const known = reference && shared.get(reference);
      const parameter = known || readParameter(document, entry, `${pointer}/parameters/${index}`, report);
      if (!parameter) continue;
      if (reference) shared.set(reference, parameter);
      found.set(wireKey(parameter.location, parameter.name), parameter);
    }
  };
  readList(operation.pathItem, operation.pathItemPointer);
  readList(operation.source, operation.pointer);
  return matchPlaceholders(operation, found, report);
}

const descriptions = oncePer((document: Document) =>
  oncePer((source: JsonObject) => {
    const owners = [source, ...lineage(document, objectOf(source.schema), MAX_FLATTENED_PARTS)];
    return owners.flatMap(({ description }) => textOf(description) ?? []);
  }),
);

/** What a parameter and its schema say in words. */
export function descriptionsOf(document: Document, { source }: Declared): string[] {
  return descriptions(document)(source);
}
