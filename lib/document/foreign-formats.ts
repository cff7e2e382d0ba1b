import { type JsonObject, objectOf } from '../base/json.ts';
import { DocumentError } from './document.ts';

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
  [(root) => root.overlay, 'an OpenAPI Overlay', 'Apply it to its document and use the result.'],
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

export function foreignValueError(root: JsonObject): DocumentError | undefined {
  return errorFor(VALUE_FORMATS, root);
}
