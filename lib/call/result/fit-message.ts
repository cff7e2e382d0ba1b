// A result's text: the notes and then the body, within the limits on its size.

import { exactValue } from '../../base/exact-json.ts';
import { byteLength } from '../../base/json.ts';
import { once } from '../../base/once.ts';
import { clip } from '../../base/text.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { CLIENTS } from '../../settings/clients.ts';
import type { ResponseBody } from '../outcome.ts';
import { cutText, type Fitted } from '../shorten/cut.ts';
import { jsonLength } from '../shorten/json-length.ts';
import { headText, notedBlock } from './blocks.ts';

export type TextBody = Exclude<ResponseBody, { kind: 'binary' }>;

/** stdio clients hang up on a message of 10 MiB. This leaves room within 8 MiB for the notes and the envelope. */
export const MAX_PAYLOAD_BYTES = 8 * 1024 * 1024 - 192 * 1024;
/** A control character takes six bytes in JSON, and `1e20` takes five times its length once parsed and printed. */
export const WORST_BYTES_PER_CHARACTER = 12;

const NOTES_BYTES = 3000;

/** With less, a body would be all marks. Notes give way first. */
const LEAST_BODY_CHARS = 100;
/** The share of a result that notes, and that headers among them, may take. */
const NOTES_SHARE = 0.75;
/** A first guess at the notes on a cut. */
const CUT_NOTES_CHARS = 800;

/** A client that counts bytes keeps fewer characters of most languages, unless the operator has asked for more. */
export function maxBodyBytes({ client, maxResultChars }: Catalog['settings']): number {
  const { countsBytes, maxResultChars: limit = 0 } = client === 'any' ? {} : CLIENTS[client];
  return countsBytes && maxResultChars <= limit ? Math.max(limit - NOTES_BYTES, maxResultChars) : MAX_PAYLOAD_BYTES;
}

export type Shorten = (value: unknown, maxChars: number) => Fitted;

interface Message {
  body: TextBody;
  maxChars: number;
  maxBytes: number;
  shorten: Shorten;
  /** All that goes before the body, which depends on what it lost. */
  notesOn: (fitted: Fitted) => string[];
  prefix?: string;
}

/** Fits the notes and the body together into the one block of a result. */
export function fitMessage({ body, maxChars, maxBytes, shorten, notesOn, prefix = '' }: Message) {
  const whole: Fitted = { text: body.kind === 'empty' ? '' : body.text, cuts: [] };
  const value = once(() => (body.kind === 'json' ? exactValue(body) : undefined));
  const fitTo = (room: number) => (body.kind === 'json' ? shorten(value(), room) : cutText(whole.text, room));
  const mostNotes = Math.min(maxChars * NOTES_SHARE, maxChars - prefix.length - LEAST_BODY_CHARS - 2);
  const headOn = (fitted: Fitted) => clip(headText(notesOn(fitted)), Math.floor(mostNotes));
  const roomAfter = (head: string) => maxChars - prefix.length - (head ? head.length + 2 : 0);

  let [fitted, head] = [whole, headOn(whole)];
  let room = roomAfter(head);
  // Without its indentation, JSON may fit whole.
  const fitsCompact = () => body.kind === 'json' && jsonLength(body.value, room) <= room;
  if (whole.text.length > room && !fitsCompact()) room -= Math.min(CUT_NOTES_CHARS, Math.floor(room / 4));
  for (;;) {
    if (fitted.text.length > room) {
      fitted = fitTo(room);
      head = headOn(fitted);
    }
    const { length } = fitted.text;
    const bytes = length * WORST_BYTES_PER_CHARACTER < maxBytes ? 0 : byteLength(fitted.text);
    if (bytes > maxBytes) room = Math.floor(((length * maxBytes) / bytes) * 0.95);
    else if (length > roomAfter(head)) room = roomAfter(head);
    else return { fitted, block: notedBlock(head ? [head] : [], prefix + fitted.text) };
  }
}
