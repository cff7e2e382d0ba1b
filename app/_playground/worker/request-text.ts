import type { BodyPart } from '../../../lib/call/transport.ts';
import { shellWord } from '../../../lib/export/quoting.ts';
import { bodyPieces, type Exchange, requestText } from '../../../lib/mcp/exchange.ts';

export interface ShownRequest {
  tool: string;
  status?: number;
  write?: Exchange['write'];
  /** The request as HTTP text, with the whole URL. */
  http: string;
  curl: string;
  /** The files that the curl line reads from the current folder. */
  files: string[];
}

/** Linux refuses an argument of 128 kB, and a character takes up to three bytes. */
const MAX_ARGUMENT_CHARS = 40_000;
/** A terminal acts on these when they are pasted, or turns them into others. */
const CONTROL = /(?!\n)\p{Cc}/gu;
/** curl's `-F` has no way to quote a field's name or a media type, and escapes a file's name in its own way. */
const PLAIN_NAME = /^[^\s="\\\p{Cc}]+$/u;
const PLAIN_FILENAME = /^[^"\\\p{Cc}]+$/u;
const PLAIN_TYPE = /^[\w.+-]+\/[\w.+-]+(; ?charset=[\w-]+)?$/;

interface CurlBody {
  options: string[];
  /** The commands whose output is the body. */
  pipe?: string[];
  files?: string[];
  /** Whether curl frames the parts, and so writes the Content-Type with a boundary of its own. */
  isForm?: boolean;
}

function fitsArgument(text: string): boolean {
  return text.length <= MAX_ARGUMENT_CHARS && text.search(CONTROL) === -1;
}

/** The shell's own `printf` takes text of any length, and writes any byte from an escape. */
function printf(text: string): string {
  const octal = (character: string) =>
    Array.from(new TextEncoder().encode(character), (byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
  const format = text.replace(/[\\%]/g, '$&$&').replaceAll('\r\n', '\\r\\n').replace(CONTROL, octal);
  return `printf -- ${shellWord(format)}`;
}

/** A file's name comes from the caller, so it may name nothing outside the current folder. */
function localName({ filename = '' }: Pick<BodyPart, 'filename'>): string {
  return filename.replace(/^.*[/\\]/s, '').replace(/\p{Cc}/gu, '_') || 'body.bin';
}

function fitsFormOption({ name = '', filename, contentType, headers = [], text }: BodyPart): boolean {
  return (
    PLAIN_NAME.test(name) &&
    (filename === undefined || PLAIN_FILENAME.test(filename)) &&
    (contentType === undefined || PLAIN_TYPE.test(contentType)) &&
    headers.length === (contentType ? 2 : 1) &&
    fitsArgument(text ?? '')
  );
}

function formOption(part: BodyPart): string {
  const { name, filename, contentType, text } = part;
  if (text !== undefined && !filename && !contentType) return `--form-string ${shellWord(`${name}=${text}`)}`;
  const quoted = (word: string) => `"${word.replace(/["\\]/g, '\\$&')}"`;
  const content = text === undefined ? `@${quoted(`./${localName(part)}`)}` : quoted(text);
  const isRenamed = filename !== undefined && (text !== undefined || filename !== localName(part));
  const fields = [
    `${name}=${content}`,
    isRenamed && `filename=${quoted(filename)}`,
    contentType && `type=${contentType}`,
  ];
  return `-F ${shellWord(fields.filter(Boolean).join(';'))}`;
}

function piped(commands: string[]): CurlBody {
  return { options: ['--data-binary @-'], pipe: commands };
}

function textBody(text: string): CurlBody {
  return fitsArgument(text) ? { options: [`--data-raw ${shellWord(text)}`] } : piped([printf(text)]);
}

function fileBody(name: string): CurlBody {
  return { options: [`--data-binary ${shellWord(`@./${name}`)}`], files: [name] };
}

function curlBody(request: Exchange['request']): CurlBody {
  const { headers, body, bodyLength, parts } = request;
  if (bodyLength === undefined) return body === undefined ? { options: [] } : textBody(body);
  if (!parts) return fileBody(localName({}));
  const [first] = parts;
  if (first && !first.headers) return first.text === undefined ? fileBody(localName(first)) : textBody(first.text);
  const files = [...new Set(parts.filter(({ text }) => text === undefined).map(localName))];
  if (first && headers['content-type']?.startsWith('multipart/form-data;') && parts.every(fitsFormOption))
    return { options: parts.map(formOption), files, isForm: true };
  const commands = bodyPieces(request).map((piece) => {
    if (typeof piece === 'string') return printf(piece);
    return piece.text === undefined ? `cat ${shellWord(`./${localName(piece)}`)}` : printf(piece.text);
  });
  return { ...piped(commands), files };
}

export function showRequest({ tool, status, write, request }: Exchange): ShownRequest {
  const { method, url, headers } = request;
  const { options, pipe, files = [], isForm } = curlBody(request);
  const command = [
    // Without --globoff, curl reads brackets and braces in a URL as ranges.
    `curl --globoff ${method === 'HEAD' ? '--head' : `-X ${shellWord(method)}`} ${shellWord(url)}`,
    ...Object.entries(headers)
      .filter(([name]) => !(isForm && name === 'content-type'))
      // To curl, `name:` removes a header and `name;` sends it empty.
      .map(([name, value]) => `-H ${shellWord(value.trim() ? `${name}: ${value}` : `${name};`)}`),
    ...options,
  ].join(' \\\n  ');
  const curl = pipe ? `{\n${pipe.map((line) => `  ${line}\n`).join('')}} | ${command}` : command;
  return { tool, status, write, http: requestText(request), curl, files };
}
