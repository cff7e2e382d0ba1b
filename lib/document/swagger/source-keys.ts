import { listOf, objectOf, own } from '../../base/json.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../document.ts';
import { roleOf } from './parameters.ts';

const SECTIONS: Record<string, string> = {
  schemas: 'definitions',
  parameters: 'parameters',
  responses: 'responses',
  securitySchemes: 'securityDefinitions',
};

/** Where the upgrade took a place from: the keys into the Swagger document for keys into the upgraded one. */
export function sourceKeys(swagger: Document, keys: string[]): string[] {
  const [first, second = '', ...rest] = keys;
  if (first === 'servers') return [swagger.host ? 'host' : 'basePath'];
  if (first === 'components') return [own(SECTIONS, second) ?? second, ...withinComponent(second, rest)];
  if (first !== 'paths' || rest.length === 0) return keys;
  const item = objectOf(own(objectOf(swagger.paths), second));
  const [method = '', field, ...below] = rest;
  if (method === 'parameters') return [first, second, ...inParameters(swagger, item, rest.slice(1))];
  const operation = objectOf(own(item, method));
  const here = [first, second, method];
  if (field === 'parameters') return [...here, ...inParameters(swagger, operation, below)];
  if (field === 'responses') return [...here, field, ...withinComponent(field, below)];
  if (field !== 'requestBody') return keys;
  const inOperation = inPayload(swagger, operation, below);
  const inPath = inPayload(swagger, item, below);
  return inOperation || !inPath ? [...here, ...(inOperation ?? [])] : [first, second, ...inPath];
}

/** `keys` starts with the component's name or status code. */
function withinComponent(section: string, keys: string[]): string[] {
  if (section === 'parameters' && keys[1] === 'schema') return keys.toSpliced(1, 1);
  return section === 'responses' && keys[1] === 'content' ? keys.toSpliced(1, 2) : keys;
}

function inParameters(swagger: Document, owner: Document, keys: string[]): string[] {
  const kept = [...listOf(owner.parameters).entries()].filter(([, entry]) => roleOf(swagger, entry) === 'parameter');
  const index = kept[Number(keys[0])]?.[0];
  return ['parameters', ...(index === undefined ? [] : withinComponent('parameters', keys.with(0, String(index))))];
}

/** `keys` is below `requestBody`: `content`, a media type, `schema`, and for a form `properties` and a name. */
function inPayload(swagger: Document, owner: Document, keys: string[]): string[] | undefined {
  const parameters = listOf(owner.parameters).map((entry) => resolved(swagger, entry));
  const body = parameters.findIndex((parameter) => parameter.in === 'body');
  if (body >= 0) return ['parameters', String(body), ...keys.slice(2)];
  const field = parameters.findIndex(({ in: place, name }) => place === 'formData' && name === (keys[4] ?? name));
  return field < 0 ? undefined : ['parameters', String(field), ...keys.slice(5)];
}
