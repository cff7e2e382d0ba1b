import { isObject, type JsonObject, objectOf, textOf } from '../base/json.ts';
import { DocumentError } from './document.ts';

/**
 * The version in `openapi` or `swagger`, as `declared` (with at least a minor part) and in `full` (major.minor.patch).
 * Throws unless the value is a document that we can read.
 */
export function versionOf(value: unknown) {
  const root = objectOf(value);
  const written = textOf(root.openapi) ?? textOf(root.swagger);
  if (written === undefined) throw errorFor(VALUE_FORMATS, root) ?? new DocumentError('not-openapi', whyNot(value));
  const [, major, minor = '0', patch] = /^\s*v?([23])(?:\.(\d+))?(?:\.(\d+))?(?!\d)/i.exec(written) ?? [];
  if (!major) {
    const message = `Version "${written.slice(0, 20)}" is not supported. Use Swagger 2.0, or OpenAPI 3.0, 3.1 or 3.2.`;
    throw new DocumentError('unsupported-version', message);
  }
  const full = `${major}.${minor}.${patch ?? 0}`;
  return { declared: patch ? full : `${major}.${minor}`, full, isSwagger: major === '2' };
}

/** Whether a text that cannot be parsed has an `openapi` or `swagger` version among its top-level keys. */
export function declaresOpenApi(text: string): boolean {
  const version = String.raw`["']?(openapi|swagger)["']?[ \t]*:[ \t]*["']?[23]`;
  if (!/^\s*[{[]/.test(text)) return new RegExp(`^${version}`, 'm').test(text);
  // In JSON, those are the first key and the ones that are indented like it.
  const [, indent] = /^\s*\{[\r\n]+([ \t]{1,8})"/.exec(text) ?? [];
  return new RegExp(String.raw`^\s*\{\s*${version}${indent ? `|[\r\n]${indent}${version}` : ''}`).test(text);
}

function whyNot(value: unknown): string {
  if (value === null || value === undefined) return 'The document is empty.';
  if (isObject(value) && value.paths) return 'The document has no version. Add "openapi: 3.1.0" or "swagger: 2.0".';
  if (typeof value === 'string' && /^https?:\/\/\S+$/.test(value)) {
    return 'This is a URL, not a document. Load it as a URL, or paste what it holds.';
  }
  return 'This is not an OpenAPI document: it has no "openapi" or "swagger" field at the top level.';
}

const CONVERT = 'Convert it to OpenAPI first.';

type Format<T> = [matches: (input: T) => unknown, name: string, advice: string];

const TEXT_FORMATS: Format<string>[] = [
  [
    (start) => /^\s*</.test(start) && /<(!doctype html|html|head|body|div|meta|script|title|h1)\b/i.test(start),
    'an HTML page',
    'Use the raw JSON or YAML file: documentation pages usually link to openapi.json or swagger.json.',
  ],
  [(start) => /^\s*<[?!a-z]/i.test(start), 'XML (such as WSDL or WADL)', CONVERT],
  [(start) => start.startsWith('#%RAML'), 'RAML', CONVERT],
  [(start) => start.startsWith('FORMAT: 1A'), 'API Blueprint', CONVERT],
  [(start) => /^(type (Query|Mutation)|schema) \{/m.test(start), 'a GraphQL schema', CONVERT],
  [(start) => /^syntax = "proto/m.test(start), 'a Protocol Buffers file', CONVERT],
  [(start) => start.startsWith('version https://git-lfs'), 'a Git LFS pointer', 'Run "git lfs pull" to get the file.'],
];

const VALUE_FORMATS: Format<JsonObject>[] = [
  [(root) => root.asyncapi, 'an AsyncAPI document', 'It describes messages, and tools need HTTP operations.'],
  [(root) => isPostman(root) || isPostman(objectOf(root.collection)), 'a Postman collection', CONVERT],
  [(root) => root.__export_format, 'an Insomnia export', CONVERT],
  [(root) => root.discoveryVersion, 'a Google Discovery document', CONVERT],
  [(root) => root.swaggerVersion, 'Swagger 1', 'Convert it to Swagger 2.0 or OpenAPI 3 first.'],
  [(root) => root.arazzo, 'an Arazzo workflow', 'Use the document that its sourceDescriptions name.'],
  [
    (root) => root.overlay,
    'an OpenAPI Overlay',
    'Open the document that it corrects, and add this as an overlay (--overlay FILE).',
  ],
  [(root) => root.openrpc, 'an OpenRPC document', CONVERT],
  [(root) => objectOf(root.log).entries, 'a HAR recording', CONVERT],
  [(root) => root.$schema && !root.paths, 'a JSON Schema', 'Use the document that refers to it.'],
];

function isPostman(root: JsonObject): boolean {
  return Array.isArray(root.item) || '_postman_id' in objectOf(root.info);
}

function errorFor<T>(formats: Format<T>[], input: T): DocumentError | undefined {
  const [, name, advice] = formats.find(([matches]) => matches(input)) ?? [];
  return name ? new DocumentError('not-openapi', `This is ${name}, not an OpenAPI document. ${advice}`) : undefined;
}

export function foreignTextError(text: string): DocumentError | undefined {
  return errorFor(TEXT_FORMATS, text.slice(0, 4096));
}
