import { fromBase64 } from '@exodus/bytes/base64.js';
import { gzipSync, zipSync } from 'fflate';
import { isObject, type Json, own } from '../base/json.ts';
import { scalarText } from '../call/request/styles.ts';
import { drawPng } from './png.ts';
import { SAMPLE_FILE } from './value.ts';

export const encoded = (text: string) => new TextEncoder().encode(text);

/** Blue squares of 16 pixels. */
const JPEG =
  '/9j/2wBDAAYEBQYFBAYGBQYHBwYIChAKCgkJChQODwwQFxQYGBcUFhYaHSUfGhsjHBYWICwgIyYnKSopGR8tMC0oMCUoKSj/2wBDAQcHBwoIChMKChMoGhYaKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCgoKCj/wAARCAAQABADASIAAhEBAxEB/8QAFQABAQAAAAAAAAAAAAAAAAAAAAT/xAAUEAEAAAAAAAAAAAAAAAAAAAAA/8QAFQEBAQAAAAAAAAAAAAAAAAAABQb/xAAUEQEAAAAAAAAAAAAAAAAAAAAA/9oADAMBAAIRAxEAPwCcBYBn/9k=';
const GIF = 'R0lGODlhEAAQAIAAAExpcVt8xCH5BAUAAAAALAAAAAAQABAAAAIOjI+py+0Po5y02ouzPgUAOw==';
const WEBP = 'UklGRjYAAABXRUJQVlA4ICoAAACwAQCdASoQABAAAUAmJaACdLoABKoAAP7Lt//M0feb7LepP9amRj59wAA=';
/** Eight samples of silence. */
const WAV = 'UklGRiwAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQgAAACAgICAgICAgA==';
/** One blank page. Readers rebuild the cross-reference table that it lacks. */
const PDF = `%PDF-1.1
1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj
2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj
3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 72 72]>>endobj
trailer<</Root 1 0 R>>
%%EOF
`;
export const SAMPLE_SVG =
  '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16"><rect width="16" height="16" fill="#5b7cc4"/></svg>';

const FILES: Record<string, () => Uint8Array> = {
  'image/png': () => drawPng(64, 64, (x, y) => ((x >> 4) % 2 === (y >> 4) % 2 ? [91, 124, 196] : [226, 232, 246])),
  'image/jpeg': () => fromBase64(JPEG),
  'image/gif': () => fromBase64(GIF),
  'image/webp': () => fromBase64(WEBP),
  'audio/wav': () => fromBase64(WAV),
  'application/pdf': () => encoded(PDF),
  'application/zip': () =>
    zipSync({ [SAMPLE_FILE.filename]: encoded(SAMPLE_FILE.text) }, { mtime: '2025-01-15T09:30' }),
  'application/gzip': () => gzipSync(encoded(SAMPLE_FILE.text), { mtime: 0 }),
};

/** A real, tiny file. An image or sound of another type is given as PNG or WAV, and says so. */
export function sampleBinary(declared: string): { type: string; body: Uint8Array } {
  const family = { image: 'image/png', audio: 'audio/wav' }[declared.slice(0, 5)];
  const type = Object.hasOwn(FILES, declared) ? declared : (family ?? declared);
  const body = own(FILES, type)?.() ?? encoded(SAMPLE_FILE.text);
  return { type: type.includes('*') ? 'application/octet-stream' : type, body };
}

export function xmlText(name: string, value: Json | undefined): string {
  if (Array.isArray(value)) return value.map((item) => xmlText(name, item)).join('');
  const tag = name.replace(/[^\w.-]/g, '_').replace(/^(?![A-Za-z_])/, '_');
  const content = isObject(value)
    ? Object.entries(value).map(([key, field]) => xmlText(key, field))
    : [scalarText(value ?? null).replace(/[<>&]/g, (mark) => `&#${mark.charCodeAt(0)};`)];
  return `<${tag}>${content.join('')}</${tag}>`;
}
