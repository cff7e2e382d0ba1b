import { textOf } from '../../document/json.ts';
import { IDENTIFIERS } from './lexicon.ts';
import type { Profile } from './profile.ts';
import { append } from './text-index.ts';
import { stem, type Terms } from './words.ts';

const IDENTIFIER_TERMS = new Set(IDENTIFIERS.map(stem));
const OPAQUE = /(^|[_-])(id|uuid|gid|sid|uri)s?$|[a-z](Id|ID|Uri)s?$/;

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

export interface IdGraph {
  isResource(term: string): boolean;
  needs(profile: Profile): Need[];
  /** The reads whose response holds things of a kind, and how surely. */
  producers(kind: string): { profile: Profile; strength: number }[];
  /** The operations that declare a `link` to this one. */
  linkedFrom(profile: Profile): Profile[];
}

/** Which operations take the id of which kind of thing, and which ones give it. */
export function createIdGraph(profiles: Profile[], terms: Terms): IdGraph {
  const kindOfName = (name: string) => terms(name).findLast((term) => !IDENTIFIER_TERMS.has(term));
  const kindsAt = ({ segments }: Profile, at: number) =>
    [kindOfName(segments[at]?.variable ?? ''), segments[at - 1]?.terms.at(-1)].filter((kind) => kind !== undefined);
  const resources = new Set<string>();
  const readsByPath = new Map<string, Profile>();
  const linkers = new Map<string, Profile[]>();
  for (const profile of profiles) {
    for (const [at, { variable }] of profile.segments.entries()) {
      if (variable) for (const kind of kindsAt(profile, at)) resources.add(kind);
    }
    for (const { name } of profile.parameters) if (OPAQUE.test(name)) resources.add(kindOfName(name) ?? 'id');
    if (profile.intent === 'read') readsByPath.set(pathKey(profile), profile);
    for (const link of profile.links)
      append(linkers, textOf(link.operationId) ?? linkPointer(link.operationRef), profile);
  }
  resources.delete('id');
  const producers = new Map<string, { profile: Profile; strength: number }[]>();
  for (const profile of readsByPath.values()) {
    for (const [kind, strength] of yieldsOf(profile, resources, terms)) append(producers, kind, { profile, strength });
  }

  function pathNeeds(profile: Profile): Need[] {
    return profile.segments.flatMap(({ variable }, at) => {
      if (!variable || profile.parameters.some(({ name, choices }) => name === variable && choices.length > 0))
        return [];
      const lister = readsByPath.get(pathKey(profile, at));
      return { kinds: [...new Set(kindsAt(profile, at))], required: true, opaque: OPAQUE.test(variable), lister };
    });
  }

  function otherNeeds(profile: Profile): Need[] {
    const inputs = new Map(profile.body?.own);
    for (const { name, required, inPath, choices } of profile.parameters) {
      if (!inPath && choices.length === 0) inputs.set(name, required);
    }
    return [...inputs].flatMap(([name, required]) => {
      const kind = kindOfName(name);
      if (kind && resources.has(kind)) return { kinds: [kind], required, opaque: OPAQUE.test(name) };
      if (!OPAQUE.test(name)) return [];
      // A bare `ids` takes the things that the title names.
      const taken = pathNeeds(profile).flatMap(({ kinds }) => kinds);
      const kinds = profile.name.filter((term) => resources.has(term) && !taken.includes(term));
      return { kinds: kind ? [] : kinds, required: required || profile.intent !== 'read', opaque: true };
    });
  }

  return {
    isResource: (term) => resources.has(term),
    needs: (profile) => [...pathNeeds(profile), ...otherNeeds(profile)],
    producers: (kind) => producers.get(kind) ?? [],
    linkedFrom: ({ tool: { operation, catalog } }) =>
      [operation.rawName, operation.pointer]
        .flatMap((key) => linkers.get(key) ?? [])
        .filter(({ tool }) => tool.catalog === catalog),
  };
}

function yieldsOf(profile: Profile, resources: Set<string>, terms: Terms): Map<string, number> {
  const yields = new Map<string, number>();
  const add = (kinds: string[], strength: number) => {
    for (const kind of kinds) if (resources.has(kind) && strength > (yields.get(kind) ?? 0)) yields.set(kind, strength);
  };
  const { segments, response, parameters } = profile;
  const lastVariable = segments.findLastIndex(({ variable }) => variable);
  for (const { terms: words } of segments.slice(lastVariable + 1)) add(words.slice(-1), 0.9);
  add(segments.at(-1)?.terms.slice(-1) ?? [], 1);
  for (const { choices, required } of parameters) if (required) for (const choice of choices) add(terms(choice), 0.9);
  add(profile.title, 0.6);
  if (profile.finder) add(profile.lead, 0.5);
  for (const [kind, depth] of response?.things ?? []) add([kind], depth <= 1 ? 0.7 : 0.3);
  return yields;
}

/** The path up to a segment, whatever its variables are called, and unique to its source. */
function pathKey({ segments, tool }: Profile, end = segments.length): string {
  let key = tool.catalog.settings.namespace ?? '';
  for (let at = 0; at < end; at++) key += segments[at]?.variable ? '/*' : `/${segments[at]?.text}`;
  return key;
}

function linkPointer(reference: unknown): string {
  return (textOf(reference) ?? '')
    .replace(/^[^#]*#/, '')
    .replace(/%7B/gi, '{')
    .replace(/%7D/gi, '}');
}
