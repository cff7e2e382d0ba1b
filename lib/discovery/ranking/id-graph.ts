import { append, groupBy } from '../../base/group-by.ts';
import { textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { IDENTIFIERS, PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import type { Terms } from './words.ts';

const MIN_SHARED_FIELDS = 3;
const MIN_SHARED_PART = 0.4;
/** A field that more kinds than this have, such as `id`, counts for each of them alike, so a sample will do. */
const MAX_KINDS_PER_FIELD = 50;

/** Returns a function that finds the kinds of thing in a read's response, each with a confidence from 0 to 1. */
function createKindReader(reads: Profile[], kinds: Set<string>, terms: Terms) {
  const recognise = createRecogniser(reads);
  return (profile: Profile): Map<string, number> => {
    const { segments, response, parameters, title, lead, searchScore } = profile;
    const found = new Map<string, number>();
    const add = (words: string[], confidence: number) => {
      for (const kind of words) if (kinds.has(kind) && confidence > (found.get(kind) ?? 0)) found.set(kind, confidence);
    };
    const lastVariable = segments.findLastIndex(({ variable }) => isId(profile, variable));
    const owner = segments[lastVariable - 1]?.terms.at(-1);
    const last = segments.at(-1)?.terms.slice(-1) ?? [];
    const others = (words: string[]) => words.filter((word) => word !== owner);
    for (const segment of segments.slice(lastVariable + 1)) add(segment.terms.slice(-1), 0.9);
    add(last[0] === PERSONAL ? ['user', 'account'] : last, 1);
    for (const { choices, required } of parameters) if (required) for (const choice of choices) add(terms(choice), 0.9);
    add(others(title), 0.6);
    if (searchScore) add(lead, 0.5);
    for (const [kind, depth] of response?.typeNames ?? []) add(others([kind]), depth <= 1 ? 0.7 : 0.3);
    for (const [kind, depth] of response?.fields ?? []) if (depth === 0) add(others([kind]), 0.4);
    for (const fields of response?.unnamedObjects ?? []) add(others(recognise(fields)), 0.7);
    return found;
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
    const closest = [...shared.keys()].filter((kind) => shared.get(kind) === most);
    return closest.length === 1 ? closest : [];
  };
}

const OPAQUE = /(^|[_-])(id|pk|uuid|gid|sid|uri)s?$|[a-z](Id|ID|Uri)s?$/;
const HIGH_CONFIDENCE = 0.7;
/** Thousands of reads can return one kind. Any beyond these is considered only if it matches the task's words. */
const MAX_PRODUCERS = 60;

/** An id that an operation takes. */
export interface IdInput {
  /** The kinds of thing that it may identify. Empty when the document does not say. */
  kinds: string[];
  required: boolean;
  /** Whether a person could not know it, as they would a name or a number. */
  opaque: boolean;
  /** The operation that lists the collection before this id in the path. */
  listOperation?: Profile;
}

export type IdGraph = ReturnType<typeof createIdGraph>;

/** Which operations take the id of which kind of thing, and which ones return it. A kind is a stem, such as `user`. */
export function createIdGraph(profiles: Profile[], terms: Terms) {
  const reads = profiles
    .filter(({ intent }) => intent === 'read')
    .sort((a, b) => a.segments.length - b.segments.length);
  const readAt = new Map(reads.map((profile) => [pathKey(profile, profile.tool.operation.path), profile]));
  const kinds = new Set(profiles.flatMap((profile) => declaredKinds(profile, terms)));
  const returnedKinds = oncePer(createKindReader(reads, kinds, terms));
  const mainKinds = new Map<Profile, string[]>();
  const producers = new Map<string, { profile: Profile; confidence: number }[]>();
  for (const profile of reads) {
    for (const [kind, confidence] of returnedKinds(profile)) {
      if ((producers.get(kind)?.length ?? 0) < MAX_PRODUCERS) append(producers, kind, { profile, confidence });
      if (confidence >= HIGH_CONFIDENCE) append(mainKinds, profile, kind);
    }
  }
  const singleIdReads = reads.filter(({ item, owners }) => item && owners.length === 1);
  const itemReads = groupBy(singleIdReads, ({ item }) => item);
  const linksTo = new Map<string, Profile[]>();
  for (const profile of profiles) {
    for (const link of profile.links)
      append(linksTo, textOf(link.operationId) ?? linkPointer(link.operationRef), profile);
  }

  function pathIds(profile: Profile): IdInput[] {
    return profile.segments.flatMap(({ variable }, at) => {
      if (!isId(profile, variable)) return [];
      const parent = profile.segments.slice(0, at).map(({ text }) => `/${text}`);
      const listOperation = readAt.get(pathKey(profile, parent.join('')));
      const opaque = OPAQUE.test(variable) || variable.endsWith('id');
      return { kinds: kindsAt(profile, at, terms), required: true, opaque, listOperation };
    });
  }

  function otherIds(profile: Profile, inPath: IdInput[]): IdInput[] {
    const inputs = new Map(profile.body?.own);
    for (const parameter of profile.parameters) {
      if (!parameter.inPath && parameter.choices.length === 0) inputs.set(parameter.name, parameter.required);
    }
    // A bare `ids` takes the things that the operation's name mentions.
    const mentioned = profile.name.filter((term) => kinds.has(term) && !inPath.some((id) => id.kinds.includes(term)));
    return [...inputs].flatMap(([name, required]) => {
      const kind = kindOfName(name, terms);
      if (kind && kinds.has(kind)) return { kinds: [kind], required, opaque: OPAQUE.test(name) };
      if (!OPAQUE.test(name)) return [];
      return { kinds: kind ? [] : mentioned, required: required || (!kind && profile.intent !== 'read'), opaque: true };
    });
  }

  return {
    isKind: (term: string) => kinds.has(term),
    idInputs(profile: Profile): IdInput[] {
      const inPath = pathIds(profile);
      return [...inPath, ...otherIds(profile, inPath)];
    },
    /** The reads that return a kind, shortest path first. */
    producers: (kind: string) => producers.get(kind) ?? [],
    returnedKinds,
    searches: reads.filter(({ searchScore }) => searchScore).slice(0, MAX_PRODUCERS),
    /** The reads that fetch one of the things that this read lists. */
    details: (profile: Profile) => mainKinds.get(profile)?.flatMap((kind) => itemReads.get(kind) ?? []) ?? [],
    /** The kinds that a read returns with high confidence. */
    mainKinds: (profile: Profile) => mainKinds.get(profile) ?? [],
    /** The operations that the document puts before this one, by a `link`, its description or its path. */
    prerequisites(profile: Profile) {
      const { operation, catalog } = profile.tool;
      const linked = [operation.rawName, operation.pointer].flatMap((key) => linksTo.get(key) ?? []);
      // To remove items from a collection, one first reads it.
      const emptied = profile.intent === 'delete' && profile.actions.length > 0 ? [operation.path] : [];
      const cited = [...profile.citedPaths, ...emptied].flatMap((path) => readAt.get(pathKey(profile, path)) ?? []);
      return [...linked, ...cited].filter((other) => other !== profile && other.tool.catalog === catalog);
    },
  };
}

/** A path variable with an enum picks a collection, not one thing. */
function isId({ parameters }: Profile, variable: string | undefined): variable is string {
  return variable !== undefined && !parameters.some(({ name, choices }) => name === variable && choices.length > 0);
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

/** A key for a path that ignores the names of its variables, and differs between APIs. */
function pathKey({ tool }: Profile, path: string): string {
  return `${tool.catalog.settings.namespace ?? ''}${path.replace(/\{[^{}]*\}/g, '*').replace(/\/$/, '')}`;
}

function linkPointer(reference: unknown): string {
  return (textOf(reference) ?? '')
    .replace(/^[^#]*#/, '')
    .replace(/%7B/gi, '{')
    .replace(/%7D/gi, '}');
}
