import { fromBase64any } from '@exodus/bytes/base64.js';
import { lookup } from 'mrmime';
import type { FileArgument } from '../arguments/file-argument.ts';
import { checkUploadSize } from '../arguments/file-argument.ts';
import { type CallContext, Refusal } from '../outcome.ts';

export interface FileContent {
  bytes: Uint8Array;
  filename: string | undefined;
  contentType: string;
  /** The same content, when it was given as text. */
  text: string | undefined;
  /** Where it was read, when it was given as a path. */
  path: string | undefined;
}

const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+( ?;[\x20-\x7e]*)?$/;

async function bytesOf(file: FileArgument, name: string, readFile: CallContext['readFile']): Promise<Uint8Array> {
  if (file.source === 'text') return new TextEncoder().encode(file.content);
  if (file.source === 'base64') {
    try {
      return fromBase64any(file.content.replace(/^data:[^,]{0,200};base64,|\s+/g, ''));
    } catch {
      throw new Refusal(`\`${name}.base64\` is not valid base64. For plain text, give \`text\` instead.`);
    }
  }
  if (!readFile) {
    throw new Refusal(
      `\`${name}.path\`: only a stdio server started with --files DIR reads files. Give \`base64\` or \`text\`.`,
    );
  }
  return readFile(file.content).catch((error: Error) => {
    throw new Refusal(`\`${name}.path\`: ${error.message}`);
  });
}

/** The caller's `contentType`, else a type that the document allows (by the file's extension if it can), else a guess. */
function typeOf(file: FileArgument, filename: string | undefined, declared: string | undefined): string {
  if (file.contentType) return file.contentType;
  const options = declared?.split(',').map((type) => type.trim()) ?? [];
  const guess = filename?.includes('.') ? lookup(filename) : undefined;
  if (guess && options.some((type) => type === guess || type.includes('*'))) return guess;
  const fallback = file.source === 'text' ? 'text/plain; charset=utf-8' : 'application/octet-stream';
  return options.find((type) => MEDIA_TYPE.test(type)) ?? guess ?? fallback;
}

/** `name` is the argument's, for messages; `declared` is a media type, a range or a list of them. */
export async function fileContent(
  file: FileArgument,
  name: string,
  declared: string | undefined,
  readFile: CallContext['readFile'],
): Promise<FileContent> {
  const bytes = await bytesOf(file, name, readFile);
  checkUploadSize(bytes.length);
  const path = file.source === 'path' ? file.content : undefined;
  const filename = file.filename ?? path?.split(/[/\\]/).pop();
  const contentType = typeOf(file, filename, declared);
  if (!MEDIA_TYPE.test(contentType)) {
    throw new Refusal(`\`${name}.contentType\`: expected a media type, such as image/png.`);
  }
  return { bytes, filename, contentType, text: file.source === 'text' ? file.content : undefined, path };
}
