/** What people sign in to, and what each API asks of them. */
import { own } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { type SchemeNeed, signInNeeds } from '../../call/auth/sign-in-needs.ts';
import type { OAuthClient } from '../../call/outcome.ts';
import type { Transport } from '../../call/transport.ts';
import type { Catalog } from '../../mapping/catalog.ts';

/** One source, as plain JSON. */
export interface Api {
  /** Its namespace, or else empty. */
  id: string;
  title: string;
  /** As `signInNeeds` gives them. */
  choices: SchemeNeed[][];
  /** This server's own registrations at the providers, by scheme. `apiOf` leaves them out: they hold secrets. */
  clients?: Record<string, OAuthClient>;
}

/** One MCP URL. It is its own authorization server, so no client, code or token of one works at another. */
export interface Resource {
  url: string;
  /** Whose people these are, for `revoke`. The URLs of one server share it. */
  realm: string;
  apis: Api[];
  /** For requests to the API's provider. */
  transportFor(api: Api): Transport;
  /** A warning at the top of the consent page. */
  notice?: string;
  /** What everyone must type to get in. A new one ends every grant. */
  password?: string;
}

/** One credential that the consent page asks for. */
export interface Ask extends SchemeNeed {
  api: Api;
  /** Unique in a Resource: it names the form's field and the grant's session. */
  name: string;
  /** A provider vouches for the person by `browser` or `password`. Nobody checks a `key`. */
  method: 'browser' | 'password' | 'key';
  client: OAuthClient;
  /** Offered in place of the others. */
  isAlternative: boolean;
}

/** A stranger's document may have any number of schemes. */
const MAX_ASKS = 12;

export function apiOf(catalog: Catalog): Api {
  return { id: catalog.settings.namespace ?? '', title: catalog.title, choices: signInNeeds(catalog).choices };
}

/** The schemes at which people could sign in with a browser, given a client for them. */
export function browserSchemes({ choices }: Api): string[] {
  return [
    ...new Set(choices.flat().flatMap(({ scheme, methods }) => (methods.includes('browser') ? scheme.name : []))),
  ];
}

/** Where a provider can vouch for a person, no typed key is offered in its place: that would let anyone in. */
export const asksOf = oncePer((api: Api): Ask[] => {
  const choices = api.choices.map((needs) =>
    needs.map((need) => {
      const client = own(api.clients, need.scheme.name) ?? {};
      const isPossible = (way: 'browser' | 'password') =>
        need.methods.includes(way) && (way === 'password' || client.clientId);
      const method: Ask['method'] = (['browser', 'password'] as const).find(isPossible) ?? 'key';
      return { ...need, api, name: `${api.id}/${encodeURIComponent(need.scheme.name)}`, method, client };
    }),
  );
  const by = (way: Ask['method']) => choices.find((asks) => asks.some(({ method }) => method === way));
  const vouched = by('browser') ?? by('password');
  const asks = new Map<string, Ask>();
  for (const [index, choice] of (vouched ? [vouched] : choices).entries()) {
    for (const ask of choice) if (!asks.has(ask.name)) asks.set(ask.name, { ...ask, isAlternative: index > 0 });
  }
  const all = [...asks.values()];
  return [...all.filter(isVouched), ...all.filter((ask) => !isVouched(ask))].slice(0, MAX_ASKS);
});

export const isVouched = ({ method }: Ask) => method !== 'key';

export function endpointUrl(resourceUrl: string, name: string): string {
  return `${resourceUrl.replace(/\/$/, '')}/oauth/${name}`;
}

/** Each API has its own, so that one provider cannot pass off another's answer as its own (RFC 9700 section 4.4.2). */
export function callbackUrl(resourceUrl: string, { id }: Pick<Api, 'id'>): string {
  return endpointUrl(resourceUrl, id ? `callback/${id}` : 'callback');
}
