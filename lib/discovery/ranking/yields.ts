import { PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import { append } from './text-index.ts';
import type { Terms } from './words.ts';

const MIN_SHARED_FIELDS = 3;
const MIN_SHARED_PART = 0.4;
/** A field that more kinds than this have, such as `id`, counts for each of them alike, so a sample will do. */
const MAX_KINDS_PER_FIELD = 50;

/** Gives the kinds of thing that a read's response holds, each with how surely, from 0 to 1. */
export function createYieldReader(reads: Profile[], kinds: Set<string>, terms: Terms) {
  const recognise = createRecogniser(reads);
  return ({ segments, response, parameters, title, lead, finder }: Profile): Map<string, number> => {
    const yields = new Map<string, number>();
    const add = (words: string[], strength: number) => {
      for (const kind of words) if (kinds.has(kind) && strength > (yields.get(kind) ?? 0)) yields.set(kind, strength);
    };
    const lastVariable = segments.findLastIndex(({ variable }) => variable && !isChoice(variable));
    const owner = segments[lastVariable - 1]?.terms.at(-1);
    const last = segments.at(-1)?.terms.slice(-1) ?? [];
    const others = (words: string[]) => words.filter((word) => word !== owner);
    function isChoice(name: string) {
      return parameters.some((parameter) => parameter.name === name && parameter.choices.length > 0);
    }
    for (const segment of segments.slice(lastVariable + 1)) add(segment.terms.slice(-1), 0.9);
    add(last[0] === PERSONAL ? ['user', 'account'] : last, 1);
    for (const { choices, required } of parameters) if (required) for (const choice of choices) add(terms(choice), 0.9);
    add(others(title), 0.6);
    if (finder) add(lead, 0.5);
    for (const [kind, depth] of response?.things ?? []) add(others([kind]), depth <= 1 ? 0.7 : 0.3);
    for (const [kind, depth] of response?.fields ?? []) if (depth === 0) add(others([kind]), 0.4);
    for (const fields of response?.anonymous ?? []) add(others(recognise(fields)), 0.7);
    return yields;
  };
}

/** Tells what an unnamed object is from its fields: it resembles the response of `GET /things/{id}`. */
function createRecogniser(reads: Profile[]): (fields: string[]) => string[] {
  const kindsOfField = new Map<string, string[]>();
  for (const { item: kind, response } of reads) {
    if (!kind) continue;
    for (const field of response?.own.keys() ?? []) {
      const known = kindsOfField.get(field) ?? [];
      if (known.length < MAX_KINDS_PER_FIELD && !known.includes(kind)) append(kindsOfField, field, kind);
    }
  }
  return (fields) => {
    const shared = new Map<string, number>();
    for (const field of fields)
      for (const kind of kindsOfField.get(field) ?? []) shared.set(kind, (shared.get(kind) ?? 0) + 1);
    const most = Math.max(MIN_SHARED_FIELDS, MIN_SHARED_PART * fields.length, ...shared.values());
    const likeliest = [...shared.keys()].filter((kind) => shared.get(kind) === most);
    return likeliest.length === 1 ? likeliest : [];
  };
}
