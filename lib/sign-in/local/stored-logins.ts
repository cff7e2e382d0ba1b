import { messageOf } from '../../base/errors.ts';
import { oncePer } from '../../base/once.ts';
import type { StoredLogin } from '../../call/auth/requirements.ts';
import { environmentCredentials, hasClientProof, oauthClientOf } from '../../call/credential-names.ts';
import { type CredentialLookup, Refusal } from '../../call/outcome.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import type { Log } from '../../network/log.ts';
import { labelOf } from '../../node/load-source.ts';
import { parseSession, type Session, sessionCredential } from '../session.ts';
import { type LoginSource, loginKey, loginsDirectory, openLogins, signedInSchemes } from './logins.ts';

export type SourceOf = (catalog: Catalog) => LoginSource | undefined;

/** A model reads it, and must not ask for the secret itself. */
export function loginAdvice({ loginCommand }: LoginSource): string {
  return `To sign in, ask the user to run this in a terminal, then call again: \`${loginCommand?.()}\`.`;
}

/** The variables of a client leave a person's sign-in in place, since they serve it. They do beat another client's. */
function yieldsToVariables({ oauth }: Session, scheme: string, { config }: LoginSource): boolean {
  const client = oauthClientOf(environmentCredentials(process.env), scheme, config.namespace);
  return oauth?.renewal?.by === 'client' && Boolean(client.clientId) && hasClientProof(client);
}

/** What a lookup needs in order to use this person's logins. Each call reads the disk, so a change shows at once. */
export function storedLogins(sourceOf: SourceOf): Pick<CredentialLookup, 'stored' | 'signInAdvice'> {
  const store = openLogins();
  const openedFor = oncePer((_: LoginSource) => new Map<string, { text: string; credential?: StoredLogin }>());
  const withLogin = (catalog: Catalog) => [sourceOf(catalog)].find((source) => source?.loginCommand);

  function credentialOf(source: LoginSource, scheme: string): StoredLogin | undefined {
    const [key, opened] = [loginKey(source, scheme), openedFor(source)];
    const text = store.getSync(key);
    if (text === undefined) return undefined;
    if (opened.get(key)?.text !== text) {
      const options = { advice: loginAdvice(source), timeout: source.catalog.settings.timeout };
      const session = parseSession(text);
      const credential = { ...sessionCredential(store, key, session, options), user: session.user };
      opened.set(key, { text, credential: yieldsToVariables(session, scheme, source) ? undefined : credential });
    }
    return opened.get(key)?.credential;
  }

  return {
    stored(scheme, { catalog }) {
      const source = withLogin(catalog);
      try {
        return source && credentialOf(source, scheme);
      } catch (error) {
        // A folder that this user may not read holds no login of theirs.
        if (!source || (error as NodeJS.ErrnoException).code === 'EACCES') return undefined;
        // Sent without the credential, the call might succeed and show less than the person has.
        const refusal = new Refusal(`The stored sign-in cannot be read: ${messageOf(error)} ${loginAdvice(source)}`);
        return { origins: catalog.origins(), read: () => Promise.reject(refusal) };
      }
    },
    signInAdvice({ catalog }) {
      const source = withLogin(catalog);
      return source && loginAdvice(source);
    },
  };
}

export function logLogins(sources: LoginSource[], log: Log): void {
  for (const source of sources) {
    const { config } = source;
    const schemes = signedInSchemes(openLogins(), source);
    const where = { document: labelOf(config), namespace: config.namespace };
    if (schemes.length > 0) log.info('signed in', { ...where, schemes, storedIn: loginsDirectory() });
  }
}
