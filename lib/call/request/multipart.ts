import { printExact } from '../../base/exact-json.ts';
import { isObject, type JsonObject, listOf, objectOf, textOf } from '../../base/json.ts';
import { essence, isJsonType } from '../../base/media-type.ts';
import type { BodyPlan } from '../../mapping/catalog.ts';
import { isHeaderName } from '../../settings/reserved-headers.ts';
import { asEvidentFile, checkUploadSize } from '../arguments/file-argument.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import type { BodyPart } from '../transport.ts';
import { fileContent } from './file-content.ts';
import { encodingOf, needsQuotes, styleOf } from './form.ts';
import { pairsOf, percentEncode, scalarText, verbatim } from './styles.ts';

// FormData cannot give a part a content type or a header without making it a file, so the parts are framed here.

interface Part {
  name: string;
  content: string | Uint8Array;
  filename?: string;
  contentType?: string;
  /** A file's content, when it was given as text. */
  text?: string;
  path?: string;
}

/** As browsers escape names (WHATWG HTML, multipart/form-data). */
function quoted(name: string): string {
  return `"${name.replace(/["\r\n]/g, percentEncode).replaceAll('\\', '\\\\')}"`;
}

/** The part headers whose value the document gives; there is no argument for the others. */
function declaredHeaders(encoding: JsonObject): [string, string | undefined][] {
  return Object.entries(objectOf(encoding.headers))
    .filter(([name]) => isHeaderName(name) && !/^content-(type|disposition)$/i.test(name))
    .map(([name, header]) => {
      const schema = objectOf(objectOf(header).schema);
      return [name, textOf(schema.const ?? schema.default ?? listOf(schema.enum)[0])];
    });
}

function partHeaders({ name, filename, contentType }: Part, encoding: JsonObject): string[] {
  const file = filename === undefined ? '' : `; filename=${quoted(filename)}`;
  const headers = [
    ['Content-Disposition', `form-data; name=${quoted(name)}${file}`],
    ['Content-Type', contentType],
    ...declaredHeaders(encoding),
  ];
  return headers.flatMap(([header, value]) => (value ? `${header}: ${value.replace(/[\r\n]/g, ' ')}` : []));
}

function dataPart(name: string, value: unknown, declared: string | undefined): Part {
  const contentType = declared?.split(',').find((type) => !type.includes('*'));
  const isJson = contentType !== undefined && isJsonType(contentType);
  const isText = value === null ? !isJson : typeof value !== 'object' && !needsQuotes(value, contentType);
  if (isText) return { name, content: scalarText(value), contentType };
  return { name, content: printExact(value), contentType: isJson ? contentType : 'application/json' };
}

async function* partsOf(name: string, value: unknown, encoding: JsonObject, readFile: CallContext['readFile']) {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const styled = styleOf(name, encoding);
  if (styled && !items.some(asEvidentFile)) {
    yield* pairsOf(styled, value, verbatim).map(([key, content]): Part => ({ name: key, content }));
    return;
  }
  const declared = textOf(encoding.contentType);
  for (const item of items) {
    const file = asEvidentFile(item);
    if (file) {
      const { bytes, filename = name, ...rest } = await fileContent(file, `body.${name}`, declared, readFile);
      yield { name, content: bytes, filename, ...rest };
    } else if (item !== undefined) yield dataPart(name, item, declared);
  }
}

/** RFC 7578. */
export async function multipartBody(value: unknown, plan: BodyPlan, readFile: CallContext['readFile']) {
  if (!isObject(value)) throw new Refusal('`body`: expected an object with one field for each part.');
  const boundary = `toolwright-${crypto.getRandomValues(new Uint32Array(4)).join('')}`;
  const pieces: (string | Uint8Array)[] = [];
  const parts: BodyPart[] = [];
  let size = 0;
  for (const [name, field] of Object.entries(value)) {
    const encoding = encodingOf(plan.source, name);
    for await (const part of partsOf(name, field, encoding, readFile)) {
      const { content, ...described } = part;
      const bytes = typeof content === 'string' ? new TextEncoder().encode(content) : content;
      const headers = partHeaders(part, encoding);
      size += bytes.length;
      checkUploadSize(size);
      pieces.push(`--${boundary}\r\n${headers.join('\r\n')}\r\n\r\n`, bytes, '\r\n');
      parts.push({ ...described, headers, bytes: bytes.length, ...(typeof content === 'string' && { text: content }) });
    }
  }
  pieces.push(`--${boundary}--\r\n`);
  const type = plan.mediaType.includes('*') ? 'multipart/form-data' : essence(plan.mediaType);
  const body = new Uint8Array(await new Blob(pieces as BlobPart[]).arrayBuffer());
  return { body, contentType: `${type}; boundary=${boundary}`, parts };
}
