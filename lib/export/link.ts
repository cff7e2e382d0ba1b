import { fromBase64url, toBase64url } from '@exodus/bytes/base64.js';
import * as z from 'zod';
import { megabytes } from '../base/megabytes.ts';
import { overlaysSchema } from '../document/overlay/schema.ts';
import { parseWith, SettingsError, settingsSchema } from '../settings/schema.ts';
import { isShareableUrl } from './shareable-url.ts';

/** Version 2 adds `overlays` and `source.location`. A link without overlays is still written as 1, which 0.1.0 opens. */
const LINK_VERSIONS = [1, 2];
/** The version, the payload's length (which tells a cut link from a damaged one), and the payload. */
const FRAGMENT = /^#?v(\d+)(?:\.(\d*)(?:\.([\w-]*))?|$)/;
export const MAX_INFLATED_BYTES = 4 * 1024 * 1024;

const linkSchema = z.object({
  source: z.union([
    z.strictObject({ text: z.string(), location: z.string().refine(isShareableUrl).optional() }),
    z.strictObject({ url: z.string().refine(isShareableUrl) }),
  ]),
  overlays: overlaysSchema.optional(),
  settings: settingsSchema,
  /** What the page had open, such as `{ tool, tab }`. */
  view: z.record(z.string(), z.string().max(2000)),
});

export type Link = z.infer<typeof linkSchema>;

class LinkError extends Error {
  override name = 'LinkError';
  readonly code: 'cut' | 'newer' | 'too-large' | 'damaged';

  constructor(code: LinkError['code'], message: string) {
    super(message);
    this.code = code;
  }
}

/** The part of a link after `#`, or undefined when no page would open it: only a stored link holds that much. */
export async function encodeLink(link: Link): Promise<string | undefined> {
  if ('text' in link.source && link.source.text.length > MAX_INFLATED_BYTES) return undefined;
  const json = new Blob([JSON.stringify(parseWith(linkSchema, link))]);
  if (json.size > MAX_INFLATED_BYTES) return undefined;
  const deflated = new Response(json.stream().pipeThrough(new CompressionStream('deflate')));
  const payload = toBase64url(new Uint8Array(await deflated.arrayBuffer()));
  return `v${link.overlays ? 2 : 1}.${payload.length}.${payload}`;
}

/** Undefined when the fragment is none of ours. Throws LinkError. */
export async function decodeLink(fragment: string): Promise<Link | undefined> {
  const [, version, length, payload = ''] = FRAGMENT.exec(fragment) ?? [];
  if (version === undefined) return undefined;
  if (!LINK_VERSIONS.includes(Number(version))) {
    throw new LinkError('newer', 'This link was made by a newer Toolwright. Open it there, or update this one.');
  }
  if (payload === '' || payload.length < Number(length)) {
    const count =
      payload && ` after ${payload.length.toLocaleString('en')} of ${Number(length).toLocaleString('en')} characters`;
    throw new LinkError('cut', `This link was cut off${count}. Ask for the whole link, or for a short link.`);
  }
  try {
    return parseWith(linkSchema, JSON.parse(await inflate(fromBase64url(payload.slice(0, Number(length))))));
  } catch (error) {
    if (error instanceof LinkError) throw error;
    const cause =
      error instanceof SettingsError ? `holds something invalid (${error.message})` : 'was changed on its way';
    throw new LinkError('damaged', `This link ${cause}. Ask for a new one.`);
  }
}

/** `Response.text()` would do, but browsers replace the stream's error with their own. */
async function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  const decoder = new TextDecoder();
  let [text, size] = ['', 0];
  const write = (chunk: Uint8Array) => {
    size += chunk.length;
    if (size > MAX_INFLATED_BYTES) {
      const limit = megabytes(MAX_INFLATED_BYTES);
      throw new LinkError('too-large', `This link unpacks to more than ${limit}. Ask for a short link.`);
    }
    text += decoder.decode(chunk, { stream: true });
  };
  await inSlices(bytes).pipeThrough(new DecompressionStream('deflate')).pipeTo(new WritableStream({ write }));
  return text;
}

/** A decompressor inflates each chunk whole, up to a thousandfold, before the cap sees any of it. */
function inSlices(bytes: Uint8Array<ArrayBuffer>): ReadableStream<BufferSource> {
  let offset = 0;
  return new ReadableStream({
    pull(controller) {
      if (offset >= bytes.length) return controller.close();
      controller.enqueue(bytes.subarray(offset, offset + 1024));
      offset += 1024;
    },
  });
}
