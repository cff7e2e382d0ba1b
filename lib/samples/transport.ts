import { printExact } from '../base/exact-json.ts';
import { isObject, type Json, type JsonObject, objectOf, own, textOf } from '../base/json.ts';
import { essence, isJsonType, isTextType, isXmlType } from '../base/media-type.ts';
import { dereference, resolved } from '../base/pointer.ts';
import { unquoted } from '../call/arguments/json-text.ts';
import { scalarText } from '../call/request/styles.ts';
import { outputSchemaOf } from '../call/result/structured.ts';
import type { HttpResponse, Transport } from '../call/transport.ts';
import type { Document } from '../document/document.ts';
import { examplesOf } from '../document/examples.ts';
import type { Catalog, Operation, Tool } from '../mapping/catalog.ts';
import { isBinarySchema } from '../mapping/inputs/body-media.ts';
import { resolverFor } from '../schema/references.ts';
import { encoded, SAMPLE_SVG, sampleBinary, xmlText } from './media.ts';
import { sampleValue } from './value.ts';

const OPTIONAL_FIELDS = { depth: 5, count: 150 };

/** Each documented status with its key under `responses`. Successes come first. */
function statusKeys(operation: Operation): Map<number, string> {
  const keys = Object.keys(objectOf(operation.source.responses));
  const statuses = new Map<number, string>();
  for (const key of keys) if (/^[2-5]xx$/i.test(key)) statuses.set(Number(key[0]) * 100, key);
  for (const key of keys) if (/^[2-5]\d\d$/.test(key)) statuses.set(Number(key), key);
  // `default` describes errors, unless nothing else describes success.
  if (![...statuses.keys()].some((status) => status < 400)) statuses.set(200, 'default');
  else if (keys.includes('default') && !statuses.has(500)) statuses.set(500, 'default');
  return new Map([...statuses].sort(([a], [b]) => a - b));
}

/** The statuses that a sample call can show. The first is the one that it shows unless told. */
export function documentedStatuses(tool: Tool): number[] {
  return [...statusKeys(tool.operation).keys()];
}

function chosenType(types: string[], accept: string | undefined): string | undefined {
  const wanted = accept?.split(',').map(essence) ?? [];
  const offered = wanted.map((want) => types.find((type) => essence(type) === want));
  return offered.find(Boolean) ?? types.find(isJsonType) ?? types[0];
}

function sampleOf(media: JsonObject, document: Document): Json | undefined {
  const [example] = examplesOf(media, document);
  if (example !== undefined || media.schema === undefined) return example;
  return sampleValue(media.schema, 'sample', {
    resolve: resolverFor(document),
    document,
    hides: 'writeOnly',
    optional: OPTIONAL_FIELDS,
  });
}

function textFor(type: string, media: JsonObject, document: Document): string {
  const value = sampleOf(media, document);
  // Documents often give a JSON example as text.
  if (isJsonType(type))
    return typeof value === 'string' && /^\s*[[{]/.test(value) && unquoted(value) ? value : printExact(value ?? {});
  if (typeof value === 'string' && (!isXmlType(type) || value.includes('<'))) return value;
  if (type === 'image/svg+xml') return SAMPLE_SVG;
  if (!isXmlType(type)) return scalarText(value ?? 'sample');
  const root = textOf(objectOf(resolved(document, media.schema).xml).name) ?? 'response';
  return xmlText(root, Array.isArray(value) ? { item: value } : value);
}

/** How each stream of JSON values frames one of them. */
const FRAMES: [RegExp, (json: string) => string][] = [
  [/\/((x-)?ndjson|jsonl)$/, (json) => `${json}\n`],
  [/\/json-seq$/, (json) => `\x1e${json}\n`],
  [/^text\/event-stream$/, (json) => `data: ${json}\n\n`],
];

/** `itemSchema` describes one item. `schema` describes all of them as an array or, in older documents, one. */
function streamText(type: string, media: JsonObject, document: Document): string | undefined {
  const frame = FRAMES.find(([pattern]) => pattern.test(type))?.[1];
  if (!frame) return undefined;
  const { schema, itemSchema } = media;
  // An event's `itemSchema` describes its fields, such as `event` and `data`, and not its payload.
  const hasFields = type === 'text/event-stream' && schema === undefined && itemSchema !== undefined;
  const whole = schema ?? (itemSchema && { type: 'array', items: itemSchema });
  const value = sampleOf({ ...media, schema: whole }, document);
  if (typeof value === 'string' && examplesOf(media, document).length > 0) return value;
  const items = Array.isArray(value) ? value : [value ?? {}];
  return items.map((item) => (hasFields && isObject(item) ? eventText(item) : frame(printExact(item)))).join('');
}

function eventText(fields: JsonObject): string {
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    scalarText(value ?? null)
      .split('\n')
      .map((line) => `${name}: ${line}\n`),
  );
  return `${lines.join('')}\n`;
}

function sampleBody(declared: string, media: JsonObject, document: Document): { type: string; body: Uint8Array } {
  const schema = dereference(document, media.schema)?.value;
  const isData = schema !== undefined && !isBinarySchema(schema);
  const type =
    declared === '*/*' && isData ? 'application/json' : declared.replace('/*+', '/').replace('text/*', 'text/plain');
  return isTextType(type)
    ? { type, body: encoded(streamText(type, media, document) ?? textFor(type, media, document)) }
    : sampleBinary(type);
}

/** An example that has drifted from its schema would turn the sample into an error under an `outputSchema`. */
async function withFittingExample(media: JsonObject, tool: Tool | undefined): Promise<JsonObject> {
  const schema = tool && outputSchemaOf(tool);
  if (!schema) return media;
  const { nonconformance } = await import('../call/response/output-check.ts');
  const example = examplesOf(media, tool.catalog.document).find((given) => {
    const value = (typeof given === 'string' && unquoted(given)) || given;
    return !nonconformance({ kind: 'json', text: '', value }, schema);
  });
  return { ...media, example, examples: undefined };
}

/** It expires at once, so that it is never kept and sent to a real API. */
function sampleToken(): HttpResponse {
  const token = { access_token: 'sample-access-token', token_type: 'Bearer', expires_in: 0 };
  return {
    status: 200,
    headers: { 'content-type': 'application/json', 'set-cookie': 'session=a-sample-session' },
    body: encoded(printExact(token)),
  };
}

/** Answers from the document's examples and schemas, with `status` wherever an operation documents it. */
export function createSampleTransport(catalog: Catalog, options: { status?: number } = {}): Transport {
  const { document, settings } = catalog;
  const answer: Transport = async (request, { operation }) => {
    if (!operation) return sampleToken();
    const statuses = statusKeys(operation);
    const [first = 200] = statuses.keys();
    const status = options.status !== undefined && statuses.has(options.status) ? options.status : first;
    const response = dereference(document, own(objectOf(operation.source.responses), statuses.get(status) ?? ''));
    const content = objectOf(response?.value.content);
    const declared = chosenType(Object.keys(content), request.headers.accept);
    if (!declared || request.method === 'HEAD' || status === 204 || status === 304) {
      return { status, headers: {}, body: new Uint8Array() };
    }
    const isChecked = settings.outputSchema && status < 400 && (isJsonType(declared) || declared === '*/*');
    const tool = isChecked ? catalog.tools.find((each) => each.operation === operation) : undefined;
    const media = await withFittingExample(resolved(document, content[declared]), tool);
    const { type, body } = sampleBody(essence(declared), media, document);
    return { status, headers: { 'content-type': type }, body };
  };
  answer.offline = true;
  return answer;
}
