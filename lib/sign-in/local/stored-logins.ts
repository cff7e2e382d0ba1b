import { messageOf } from '../../base/errors.ts';
import { oncePer } from '../../base/once.ts';
import { type CredentialLookup, Refusal, type StoredCredential } from '../../call/outcome.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import type { Log } from '../../network/log.ts';
import { labelOf } from '../../node/load-source.ts';
import { parseSession, sessionCredential } from '../session.ts';
import { type LoginSource, loginKey, loginsDirectory, openLogins, signedInSchemes } from './logins.ts';

export type SourceOf = (catalog: Catalog) => LoginSource | undefined;

/** A model reads it, and must not ask for the secret itself. */
export function loginAdvice({ loginCommand }: LoginSource): string {
  return `To sign in, ask the user to run this in a terminal, then call again: \`${loginCommand?.()}\`.`;
}

/** What a lookup needs in order to use this person's logins. Each call reads the disk, so a change shows at once. */
export function storedLogins(sourceOf: SourceOf): Pick<CredentialLookup, 'stored' | 'signInAdvice'> {
  const store = openLogins();
  const openedFor = oncePer((_: LoginSource) => new Map<string, { text: string; credential: StoredCredential }>());
  const withLogin = (catalog: Catalog) => [sourceOf(catalog)].find((source) => source?.loginCommand);

  function credentialOf(source: LoginSource, scheme: string): StoredCredential | undefined {
    const [key, opened] = [loginKey(source, scheme), openedFor(source)];
    const text = store.getSync(key);
    if (text === undefined) return undefined;
    if (opened.get(key)?.text !== text) {
      const options = { advice: loginAdvice(source), timeout: source.catalog.settings.timeout };
      opened.set(key, { text, credential: sessionCredential(store, key, parseSession(text), options) });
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
