import { append } from '../../base/group-by.ts';
import { textOf } from '../../base/json.ts';
import { IDENTIFIERS, PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import type { Terms } from './words.ts';

const OPAQUE = /(^|[_-])(id|pk|uuid|gid|sid|uri)s?$|[a-z](Id|ID|Uri)s?$/;
const HIGH_CONFIDENCE = 0.7;
/** Thousands of reads can return one kind. Those with the shortest paths are kept. */
const MAX_PRODUCERS = 60;

/** An id that an operation takes. */
export interface IdInput {
  /** The kinds of thing that it may identify. Empty when the document does not say. */
  kinds: string[];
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
  const mainKinds = new Map<Profile, string[]>();
  const producers = new Map<string, { profile: Profile; confidence: number }[]>();
  for (const profile of reads) {
    for (const [kind, confidence] of returnedKinds(profile, kinds, terms)) {
      if ((producers.get(kind)?.length ?? 0) < MAX_PRODUCERS) append(producers, kind, { profile, confidence });
      if (confidence >= HIGH_CONFIDENCE) append(mainKinds, profile, kind);
    }
  }
  const linksTo = new Map<string, Profile[]>();
  for (const profile of profiles) {
    for (const link of profile.links)
      append(linksTo, textOf(link.operationId) ?? linkPointer(link.operationRef), profile);
  }

  function pathIds(profile: Profile): IdInput[] {
    return profile.segments.flatMap(({ variable }, at) => {
      if (!isId(profile, variable)) return [];
      const parent = profile.segments.slice(0, at).map(({ text }) => `/${text}`);
      return { kinds: kindsAt(profile, at, terms), listOperation: readAt.get(pathKey(profile, parent.join(''))) };
    });
  }

  function otherIds(profile: Profile): IdInput[] {
    const inputs = new Map(profile.body?.own);
    for (const { name, inPath, required } of profile.parameters) if (!inPath) inputs.set(name, required);
    return [...inputs].flatMap(([name, required]) => {
      if (!OPAQUE.test(name)) return [];
      const kind = kindOfName(name, terms);
      // A bare `ids` takes the things that the operation's name mentions.
      if (!kind) return { kinds: profile.name.filter((term) => kinds.has(term) && !profile.owners.includes(term)) };
      return required ? { kinds: kinds.has(kind) ? [kind] : [] } : [];
    });
  }

  return {
    isKind: (term: string) => kinds.has(term),
    /** The read at the same path. */
    readBeside: (profile: Profile) => readAt.get(pathKey(profile, profile.tool.operation.path)),
    idInputs: (profile: Profile) => [...pathIds(profile), ...otherIds(profile)],
    /** The reads that return a kind, shortest path first. */
    producers: (kind: string) => producers.get(kind) ?? [],
    searches: reads.filter(({ searchScore }) => searchScore).slice(0, MAX_PRODUCERS),
    /** The kinds that a read returns with high confidence. */
    mainKinds: (profile: Profile) => mainKinds.get(profile) ?? [],
    /** The operations that the document puts before this one with a `link`. */
    linkedFrom({ tool: { operation, catalog } }: Profile) {
      const linked = [operation.rawName, operation.pointer].flatMap((key) => linksTo.get(key) ?? []);
      return linked.filter(({ tool }) => tool.catalog === catalog);
    },
  };
}

/** The kinds of thing in a read's response, each with a confidence from 0 to 1. */
function returnedKinds(profile: Profile, kinds: Set<string>, terms: Terms): Map<string, number> {
  const { segments, response, parameters, title, lead, searchScore } = profile;
  const found = new Map<string, number>();
  const lastVariable = segments.findLastIndex(({ variable }) => isId(profile, variable));
  const owner = segments[lastVariable - 1]?.terms.at(-1);
  const add = (words: string[], confidence: number) => {
    for (const kind of words) {
      if (kind !== owner && kinds.has(kind) && confidence > (found.get(kind) ?? 0)) found.set(kind, confidence);
    }
  };
  const last = segments.at(-1)?.terms.slice(-1) ?? [];
  for (const segment of segments.slice(lastVariable + 1)) add(segment.terms.slice(-1), 0.9);
  add(last[0] === PERSONAL ? ['user', 'account'] : last, 1);
  for (const { vocabulary, required } of parameters) if (required) add(vocabulary.choices.flatMap(terms), 0.9);
  add(title, 0.6);
  if (searchScore) add(lead, 0.5);
  for (const [kind, depth] of response?.typeNames ?? []) add([kind], depth <= 1 ? 0.7 : 0.3);
  return found;
}

/** A path variable with an enum picks a collection, not one thing, and a fixed one is not among the parameters. */
function isId({ parameters }: Profile, variable: string | undefined): variable is string {
  return parameters.some(({ name, vocabulary }) => name === variable && vocabulary.choices.length === 0);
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
