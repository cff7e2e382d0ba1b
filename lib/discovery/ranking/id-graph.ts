import { textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { IDENTIFIERS, PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import { append } from './text-index.ts';
import type { Terms } from './words.ts';

const MIN_SHARED_FIELDS = 3;
const MIN_SHARED_PART = 0.4;
/** A field that more kinds than this have, such as `id`, counts for each of them alike, so a sample will do. */
const MAX_KINDS_PER_FIELD = 50;

/** Gives the kinds of thing that a read's response holds, each with how surely, from 0 to 1. */
function createYieldReader(reads: Profile[], kinds: Set<string>, terms: Terms) {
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

const OPAQUE = /(^|[_-])(id|pk|uuid|gid|sid|uri)s?$|[a-z](Id|ID|Uri)s?$/;
const SURE = 0.7;
/** Thousands of reads can give one kind. Beyond these, one is a source only if the task's words lead to it. */
const MAX_PRODUCERS = 60;

/** An id that an operation takes. */
export interface Need {
  /** The kinds of thing that it may identify. Empty when the document does not say. */
  kinds: string[];
  required: boolean;
  /** Whether a person could not know it, as they would a name or a number. */
  opaque: boolean;
  /** The operation that lists the collection before this id in the path. */
  lister?: Profile;
}

export interface Producer {
  profile: Profile;
  /** How surely its response holds the kind, from 0 to 1. */
  strength: number;
}

/** Which operations take the id of which kind of thing, and which ones give it. A kind is a stem. */
export interface IdGraph {
  isKind(term: string): boolean;
  needs(profile: Profile): Need[];
  /** The plainest reads that give a kind. */
  producers(kind: string): Producer[];
  yields(profile: Profile): ReadonlyMap<string, number>;
  finders: Profile[];
  /** The reads of one of the things that this read lists. */
  details(profile: Profile): Profile[];
  /** The kinds that a read surely gives. */
  gives(profile: Profile): string[];
  /** The operations that the document puts before this one, by a `link`, its description or its path. */
  precursors(profile: Profile): Profile[];
}

export function createIdGraph(profiles: Profile[], terms: Terms): IdGraph {
  const reads = profiles
    .filter(({ intent }) => intent === 'read')
    .sort((a, b) => a.segments.length - b.segments.length);
  const readAt = new Map(reads.map((profile) => [pathKey(profile, profile.tool.operation.path), profile]));
  const kinds = new Set(profiles.flatMap((profile) => declaredKinds(profile, terms)));
  const yieldsOf = oncePer(createYieldReader(reads, kinds, terms));
  const given = new Map<Profile, string[]>();
  const producers = new Map<string, Producer[]>();
  for (const profile of reads) {
    for (const [kind, strength] of yieldsOf(profile)) {
      if ((producers.get(kind)?.length ?? 0) < MAX_PRODUCERS) append(producers, kind, { profile, strength });
      if (strength >= SURE) append(given, profile, kind);
    }
  }
  const itemReads = new Map<string | undefined, Profile[]>();
  for (const profile of reads.filter(({ item, owners }) => item && owners.length === 1)) {
    append(itemReads, profile.item, profile);
  }
  const linkers = new Map<string, Profile[]>();
  for (const profile of profiles) {
    for (const link of profile.links)
      append(linkers, textOf(link.operationId) ?? linkPointer(link.operationRef), profile);
  }

  function pathNeeds(profile: Profile): Need[] {
    return profile.segments.flatMap(({ variable }, at) => {
      if (!variable || profile.parameters.some(({ name, choices }) => name === variable && choices.length > 0))
        return [];
      const parent = profile.segments.slice(0, at).map(({ text }) => `/${text}`);
      const lister = readAt.get(pathKey(profile, parent.join('')));
      return {
        kinds: kindsAt(profile, at, terms),
        required: true,
        opaque: OPAQUE.test(variable) || variable.endsWith('id'),
        lister,
      };
    });
  }

  function otherNeeds(profile: Profile, inPath: Need[]): Need[] {
    const inputs = new Map(profile.body?.own);
    for (const parameter of profile.parameters) {
      if (!parameter.inPath && parameter.choices.length === 0) inputs.set(parameter.name, parameter.required);
    }
    // A bare `ids` takes the things that the operation's name speaks of.
    const spoken = profile.name.filter((term) => kinds.has(term) && !inPath.some((need) => need.kinds.includes(term)));
    return [...inputs].flatMap(([name, required]) => {
      const kind = kindOfName(name, terms);
      if (kind && kinds.has(kind)) return { kinds: [kind], required, opaque: OPAQUE.test(name) };
      if (!OPAQUE.test(name)) return [];
      return { kinds: kind ? [] : spoken, required: required || (!kind && profile.intent !== 'read'), opaque: true };
    });
  }

  return {
    isKind: (term) => kinds.has(term),
    needs(profile) {
      const inPath = pathNeeds(profile);
      return [...inPath, ...otherNeeds(profile, inPath)];
    },
    producers: (kind) => producers.get(kind) ?? [],
    yields: yieldsOf,
    finders: reads.filter(({ finder }) => finder).slice(0, MAX_PRODUCERS),
    details: (profile) => given.get(profile)?.flatMap((kind) => itemReads.get(kind) ?? []) ?? [],
    gives: (profile) => given.get(profile) ?? [],
    precursors(profile) {
      const { operation, catalog } = profile.tool;
      const linked = [operation.rawName, operation.pointer].flatMap((key) => linkers.get(key) ?? []);
      // To remove items from a collection, one first reads it.
      const emptied = profile.intent === 'delete' && profile.actions.length > 0 ? [operation.path] : [];
      const cited = [...profile.cited, ...emptied].flatMap((path) => readAt.get(pathKey(profile, path)) ?? []);
      return [...linked, ...cited].filter((other) => other !== profile && other.tool.catalog === catalog);
    },
  };
}

function kindOfName(name: string, terms: Terms): string | undefined {
  return terms(name).findLast((term) => !IDENTIFIERS.has(term));
}

/** `/people/{user_id}` identifies a user, and one of the people. */
function kindsAt({ segments }: Profile, at: number, terms: Terms): string[] {
  const kinds = [kindOfName(segments[at]?.variable ?? '', terms), segments[at - 1]?.terms.at(-1)];
  return [...new Set(kinds)].filter((kind) => kind !== undefined);
}

function declaredKinds(profile: Profile, terms: Terms): string[] {
  const inPath = profile.segments.flatMap(({ variable }, at) => (variable ? kindsAt(profile, at, terms) : []));
  const ids = profile.parameters.filter(({ name }) => OPAQUE.test(name));
  return [...inPath, ...ids.flatMap(({ name }) => kindOfName(name, terms) ?? [])];
}

/** A path whatever its variables are called, and unique to its source. */
function pathKey({ tool }: Profile, path: string): string {
  return `${tool.catalog.settings.namespace ?? ''}${path.replace(/\{[^{}]*\}/g, '*').replace(/\/$/, '')}`;
}

function linkPointer(reference: unknown): string {
  return (textOf(reference) ?? '')
    .replace(/^[^#]*#/, '')
    .replace(/%7B/gi, '{')
    .replace(/%7D/gi, '}');
}
