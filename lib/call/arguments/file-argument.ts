import { isObject } from '../../base/json.ts';
import { MB, megabytes } from '../../base/megabytes.ts';
import { Refusal } from '../outcome.ts';

const SOURCES = ['base64', 'text', 'path'] as const;
const FIELDS = new Set<string>([...SOURCES, 'filename', 'contentType']);

/** A file among the arguments. Being a class tells it apart from a JSON object with the same keys. */
export class FileArgument {
  readonly source: (typeof SOURCES)[number];
  readonly content: string;
  readonly filename: string | undefined;
  readonly contentType: string | undefined;

  constructor(source: FileArgument['source'], fields: Record<string, string>) {
    this.source = source;
    this.content = fields[source] ?? '';
    this.filename = fields.filename || undefined;
    this.contentType = fields.contentType || undefined;
  }
}

export const FILE_SHAPE = 'a file: { base64 | text, filename?, contentType? }';

export function asFile(value: unknown): FileArgument | undefined {
  if (value instanceof FileArgument) return value;
  if (!isObject(value)) return undefined;
  const fields: Record<string, string> = {};
  for (const [key, field] of Object.entries(value)) {
    if (!FIELDS.has(key) || (field !== null && typeof field !== 'string')) return undefined;
    if (field !== null) fields[key] = field;
  }
  const given = SOURCES.filter((source) => source in fields);
  // A form or a model may send the unused field as an empty string.
  const [source, another] = given.length > 1 ? given.filter((name) => fields[name]) : given;
  return source && !another ? new FileArgument(source, fields) : undefined;
}

/** A file where no schema asks for one: `{ text }` or `{ path }` alone could as well be data. */
export function asEvidentFile(value: unknown): FileArgument | undefined {
  const file = asFile(value);
  return file && (file === value || file.source === 'base64' || file.filename) ? file : undefined;
}

export const MAX_UPLOAD_BYTES = 32 * MB;

export function checkUploadSize(bytes: number): void {
  if (bytes > MAX_UPLOAD_BYTES) {
    throw new Refusal(`The upload has ${bytes} bytes, and the limit is ${megabytes(MAX_UPLOAD_BYTES)}.`);
  }
}
