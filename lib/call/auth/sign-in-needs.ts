import { listOf, objectOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { Catalog, OAuthFlowName, SecurityRequirement, SecurityScheme, Tool } from '../../mapping/catalog.ts';
import { accessOf } from '../../mapping/security/destinations.ts';
import { signInUrls } from '../../mapping/security/schemes.ts';
import { safestFirst } from '../credential-names.ts';

/** `key` is the scheme's own value, typed or pasted. */
export type SignInMethod = OAuthFlowName | 'key';

export interface SchemeNeed {
  scheme: SecurityScheme;
  /** The best first, and always `key`. With a discovery URL, `providersOf` says which of the flows there are. */
  methods: SignInMethod[];
  /** The least that the tools need. */
  scopes: string[];
  /** The API's origins, which will get the credential. */
  origins: string[];
  /** Those of the provider that the document names. Discovery may add others: see `providerOrigins`. */
  signInOrigins: string[];
}

export interface SignInNeeds {
  /** Each choice is some schemes that together serve every tool. The best is first; there is none for a public API. */
  choices: SchemeNeed[][];
  /** Every scheme that some tool takes, for a person who names one. */
  schemes: SchemeNeed[];
}

/** Tools that have the same server and the same alternatives. */
interface Group {
  origin?: string;
  alternatives: SecurityRequirement[][];
}

const METHODS: SignInMethod[] = ['browser', 'device', 'password', 'key'];
/** A stranger's document may have any number of alternatives. */
const MAX_CHOICES = 16;

const namesOf = (list: { scheme: SecurityScheme }[]) => list.map(({ scheme }) => scheme.name);
const distinct = <T>(list: T[], keyOf: (item: T) => unknown) => [
  ...new Map(list.map((item) => [JSON.stringify(keyOf(item)), item])).values(),
];

function methodsOf(scheme: SecurityScheme): SignInMethod[] {
  if (scheme.type !== 'oauth') return ['key'];
  const { flows, discoveryUrl } = scheme;
  return METHODS.filter((name) => name === 'key' || flows?.[name] || (discoveryUrl && name !== 'password'));
}

const methodRank = (list: { scheme: SecurityScheme }[]) =>
  Math.max(...list.map(({ scheme }) => METHODS.indexOf(methodsOf(scheme)[0] ?? 'key')));

/** The first of those with the lowest cost, whose earlier numbers count for more. */
function cheapest<T>(list: T[], costOf: (item: T) => number[]): T | undefined {
  const costed = list.map((item) => ({ item, cost: costOf(item) }));
  const order = (a: number[], b: number[]) => a.map((one, at) => one - (b[at] ?? 0)).find(Boolean) ?? 0;
  return costed.sort((a, b) => order(a.cost, b.cost))[0]?.item;
}

/** Adds to `start` until each list of options has one that is met in full, and then drops what none needs. */
function cover(needs: string[][][], start: string[], costOf: (lacking: string[]) => number[]): string[] {
  const chosen = new Set(start);
  const isMet = (options: string[][]) => options.some((option) => option.every((one) => chosen.has(one)));
  for (const options of needs.toSorted((a, b) => a.length - b.length)) {
    if (isMet(options)) continue;
    const lacking = options.map((option) => option.filter((one) => !chosen.has(one)));
    for (const one of cheapest(lacking, costOf) ?? []) chosen.add(one);
  }
  for (const one of [...chosen].reverse()) {
    chosen.delete(one);
    if (!needs.every((options) => !options.some((option) => option.includes(one)) || isMet(options))) chosen.add(one);
  }
  return [...chosen];
}

/** For each scope, the operations that name it: writes that are not served, and those that are served. */
function scopeReach({ document, operations }: Catalog, tools: readonly Tool[]) {
  const served = new Set(tools.map(({ operation }) => operation));
  const reach = new Map<string, { otherWrites: number; served: number; others: number }>();
  for (const operation of operations) {
    const security = listOf(operation.source.security ?? document.security);
    for (const scope of new Set(security.flatMap((one) => Object.values(objectOf(one)).flatMap(listOf)).map(String))) {
      const counts = reach.get(scope) ?? { otherWrites: 0, served: 0, others: 0 };
      counts[served.has(operation) ? 'served' : operation.safe ? 'others' : 'otherWrites']++;
      reach.set(scope, counts);
    }
  }
  return reach;
}

function needsOf(catalog: Catalog, tools: readonly Tool[]): SignInNeeds {
  const all = tools.map(accessOf).filter(({ alternatives }) => alternatives.length > 0);
  const groups: Group[] = distinct(all, ({ origin, alternatives }) => [
    origin,
    alternatives.map((each) => each.map(({ scheme, scopes }) => [scheme.name, scopes])),
  ]);
  const schemes = new Map(catalog.schemes().map((scheme) => [scheme.name, scheme]));
  const reach = scopeReach(catalog, tools);
  // Of scopes that would each do, the one that allows the fewest other writes, and then serves the most tools.
  const scopeCost = (scopes: string[]) => {
    const sum = (count: 'otherWrites' | 'served' | 'others') =>
      scopes.reduce((total, scope) => total + (reach.get(scope)?.[count] ?? 0), 0);
    return [sum('otherWrites'), scopes.length, -sum('served'), sum('others')];
  };

  function needFor(scheme: SecurityScheme, among?: string[]): SchemeNeed {
    const uses = groups.flatMap(({ origin, alternatives }) => {
      const usable = alternatives.filter((each) => !among || namesOf(each).every((name) => among.includes(name)));
      const options = usable.flat().flatMap((one) => (one.scheme.name === scheme.name ? [one.scopes] : []));
      return options.length > 0 ? [{ origin, options }] : [];
    });
    const urls = scheme.type === 'oauth' ? signInUrls(scheme) : [];
    const options = uses.map((use) => use.options);
    return {
      scheme,
      methods: methodsOf(scheme),
      scopes: scheme.type === 'oauth' ? cover(options, [], scopeCost).sort() : [],
      origins: [...new Set(uses.flatMap(({ origin }) => origin ?? []))],
      signInOrigins: [...new Set(urls.map((url) => new URL(url).origin))],
    };
  }

  const byNames = distinct(
    groups.map(({ alternatives }) => alternatives.map(namesOf)),
    (names) => names,
  );
  const named = (names: string[]) => names.flatMap((name) => schemes.get(name) ?? []);
  const rank = (names: string[]) => methodRank(named(names).map((scheme) => ({ scheme })));
  const starts = distinct(byNames.flat(), (names) => names).sort((a, b) => rank(a) - rank(b));
  const covers = starts
    .slice(0, MAX_CHOICES)
    .map((start) => cover(byNames, start, (more) => [more.length, rank(more)]));
  const choices = safestFirst(
    distinct(covers, (names) => names.toSorted()),
    named,
  )
    .sort((a, b) => a.length - b.length || rank(a) - rank(b))
    .map((names) => named(names).map((scheme) => needFor(scheme, names)));
  return { choices, schemes: named([...new Set(byNames.flat(2))]).map((scheme) => needFor(scheme)) };
}

const ofAllTools = oncePer((catalog: Catalog) => needsOf(catalog, catalog.tools));

/** What a person must sign in to for a catalog's tools, or for some of them. It builds no schema. */
export function signInNeeds(catalog: Catalog, tools?: readonly Tool[]): SignInNeeds {
  return tools ? needsOf(catalog, tools) : ofAllTools(catalog);
}
