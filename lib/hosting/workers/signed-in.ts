/** A worker's side of signing in: what an endpoint asks of people, and the credentials of one who has signed in. */
import { oneLine } from '../../base/wording.ts';
import { callerCredentials } from '../../call/auth/caller-credentials.ts';
import { schemeDescription } from '../../call/credential-names.ts';
import { type CredentialLookup, Refusal, type StoredCredential } from '../../call/outcome.ts';
import type { HttpRequest, Transport } from '../../call/transport.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { HttpError } from '../../mcp/problem.ts';
import { apiOf } from '../../sign-in/server/resource.ts';
import type { SignInTerms } from '../store/content.ts';
import type { CredentialAnswer, CredentialRequest, JobContext, SignedInCaller } from './protocol.ts';

/** The main process parses the terms, and keeps those of many endpoints. */
const MAX_TERMS_LENGTH = 32_000;

/** `fixed` are the providers' origins of the endpoint that is being replaced. */
export function signInTerms(catalog: Catalog, fixed?: string[]): SignInTerms {
  const { id, title, choices: all } = apiOf(catalog);
  const choices = all.map((needs) =>
    needs.map((need) => ({ ...need, scheme: { ...need.scheme, description: schemeDescription(need.scheme) } })),
  );
  if (choices.length === 0) {
    throw new HttpError(
      'invalid-settings',
      'No chosen tool takes a credential, so there is nothing to sign in to. Declare one with the `auth` setting.',
    );
  }
  // The best ways to sign in come first.
  for (; choices.length > 0; choices.pop()) {
    const providerOrigins = fixed ?? providerOriginsOf({ choices });
    const terms: SignInTerms = { version: 1, api: { id, title: oneLine(title, 200), choices }, providerOrigins };
    if (JSON.stringify(terms).length <= MAX_TERMS_LENGTH) return terms;
  }
  throw new HttpError(
    'too-large',
    `The schemes, scopes and origins of a sign-in take at most ${MAX_TERMS_LENGTH} characters. Choose fewer tools.`,
  );
}

export function providerOriginsOf({ choices }: Pick<SignInTerms['api'], 'choices'>): string[] {
  return [...new Set(choices.flat().flatMap(({ signInOrigins }) => signInOrigins))];
}

// A call that waited for a person's approval goes on in a later job, and only its transport follows it there. So a
// credential is asked for through that transport, as a request that no document can make.
const credentialRequests = new WeakMap<HttpRequest, CredentialRequest>();

export function withCredentials(transport: Transport, context: JobContext): Transport {
  return async (request, options) => {
    const asked = credentialRequests.get(request);
    if (!asked) return transport(request, options);
    return { status: 200, headers: {}, body: Buffer.from(JSON.stringify(await context.credential(asked))) };
  };
}

function storedCredential(scheme: string, origins: string[]): StoredCredential {
  let refused: string | undefined;
  return {
    origins,
    async read(transport) {
      const request = { method: 'GET', url: '', headers: {} };
      credentialRequests.set(request, { kind: 'credential', scheme, refused });
      refused = undefined;
      const { body } = await transport(request, {});
      const answer: CredentialAnswer = JSON.parse(new TextDecoder().decode(body));
      if ('refusal' in answer) throw new Refusal(answer.refusal);
      const forget = () => {
        refused = answer.value;
      };
      return { ...answer, forget: answer.canRenew ? forget : undefined };
    },
  };
}

export function signedInCredentials({ held }: SignedInCaller, headers: Headers, catalog: Catalog): CredentialLookup {
  const stored = new Map(held.map(({ scheme, origins }) => [scheme, storedCredential(scheme, origins)]));
  return Object.assign(callerCredentials(headers, catalog), {
    stored: (scheme: string) => stored.get(scheme),
    signInAdvice: () => 'Sign in again from the client, and give it then.',
  });
}
