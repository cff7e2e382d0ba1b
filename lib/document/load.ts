import { decodeText } from './decode.ts';
import { DocumentError, type LoadedDocument, type LoadOptions } from './document.ts';
import { isObject, type JsonObject } from './json.ts';
import { parseText } from './parse.ts';

export async function loadDocument(input: string | Uint8Array, options: LoadOptions = {}): Promise<LoadedDocument> {
  const { value } = await parseText(typeof input === 'string' ? input : decodeText(input));
  return loadValue(value, options);
}

export async function loadValue(value: unknown, _options: LoadOptions = {}): Promise<LoadedDocument> {
  if (!isObject(value) || !(value.openapi ?? value.swagger)) {
    throw new DocumentError('not-openapi', 'This is not an OpenAPI document: it has no "openapi" or "swagger" field.');
  }
  if (value.openapi) return { document: value, diagnostics: [], declaredVersion: String(value.openapi) };
  const { upgradeFromTwoToThree } = await import('@scalar/openapi-upgrader/2.0-to-3.0');
  const document = upgradeFromTwoToThree({ ...structuredClone(value), swagger: '2.0' }) as JsonObject;
  return { document, diagnostics: [], declaredVersion: '2.0' };
}
