/** Where `login` keeps its sessions, and which source each belongs to. */
import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { oncePer } from '../../base/once.ts';
import { isUrl } from '../../base/url.ts';
import { oneLine } from '../../base/wording.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { accessOf } from '../../mapping/security/destinations.ts';
import { credentialsDirectory } from '../../node/data-directory.ts';
import type { LoadedSource } from '../../node/load-source.ts';
import type { SourceConfig } from '../../settings/config.ts';
import { parseSession, type Session } from '../session.ts';
import { createFileStore, type FileStore } from '../store/file-store.ts';

export type LoginSource = Pick<LoadedSource, 'config' | 'catalog' | 'tls' | 'loginCommand'>;

/**
 * All of these must be the same for a session to be found. So another document gets nothing though it names the same
 * API, and one document can be signed in at two servers or, under two namespaces, as two people.
 */
export interface LoginName {
  document: string;
  namespace: string;
  server: string;
  scheme: string;
}

export function loginsDirectory(): string {
  return join(credentialsDirectory(process.env), 'logins');
}

export function openLogins(): FileStore {
  return createFileStore(loginsDirectory());
}

/** With the namespace, which is all that tells two accounts at one API apart. */
export function titleOf({ catalog, config: { namespace } }: LoginSource): string {
  return `${oneLine(catalog.title, 50)}${namespace ? ` (${namespace})` : ''}`;
}

/** The same from any working directory and through any link. */
export function placeOf({ document, namespace = '' }: SourceConfig): Pick<LoginName, 'document' | 'namespace'> {
  try {
    return { document: isUrl(document) ? new URL(document).href : realpathSync(document), namespace };
  } catch {
    // One can log out of a document that has been deleted.
    return { document: resolve(document), namespace };
  }
}

/** That of the document's first operation, so that it does not depend on which are served. */
function firstOrigin(catalog: Catalog): string {
  const [[tool], [operation]] = [catalog.tools, catalog.operations];
  return (tool && operation && accessOf({ ...tool, catalog, operation }).origin) ?? '';
}

const loginNameOf = oncePer(({ config, catalog }: LoginSource) => ({
  ...placeOf(config),
  server: firstOrigin(catalog),
}));

export function loginKey(source: LoginSource, scheme: string): string {
  const { document, namespace, server } = loginNameOf(source);
  return JSON.stringify([document, namespace, server, scheme]);
}

export function nameIn(key: string): LoginName {
  const [document, namespace, server, scheme] = JSON.parse(key);
  return { document, namespace, server, scheme };
}

/** Undefined too for one that cannot be read, which a new sign-in replaces. */
export function findLogin(store: FileStore, source: LoginSource, scheme: string): Session | undefined {
  try {
    const text = store.getSync(loginKey(source, scheme));
    return text === undefined ? undefined : parseSession(text);
  } catch {
    return undefined;
  }
}

/** The names of the source's schemes that have a session. */
export function signedInSchemes(store: FileStore, source: LoginSource): string[] {
  return source.catalog.schemes().flatMap(({ name }) => (findLogin(store, source, name) ? [name] : []));
}
