import { acceptedParts, CLIENT_PARTS, credentialVariable } from '../call/credential-names.ts';
import type { Catalog, SecurityScheme } from '../mapping/catalog.ts';
import { type LoadedSource, labelOf } from './load-source.ts';

/** What a source is known by from one load to the next. */
export function identityOf({ config }: Pick<LoadedSource, 'config'>): string {
  return config.namespace ?? config.document;
}

/** Of several sources that read one document without a namespace, it keeps the first. */
export function byIdentity(sources: LoadedSource[]): Map<string, LoadedSource> {
  return new Map([...sources].reverse().map((source) => [identityOf(source), source]));
}

/** For messages: the identity may be a URL with a secret in it. */
export function nameOf({ config }: Pick<LoadedSource, 'config'>): string {
  return config.namespace ?? labelOf(config);
}

/** All that a call or a sign-in reads for a scheme. */
export function variablesOf(scheme: SecurityScheme, { settings }: Catalog): string[] {
  const parts = new Set([
    ...acceptedParts(scheme),
    ...(scheme.type === 'oauth' && scheme.discoveryUrl ? CLIENT_PARTS : []),
  ]);
  return [...parts].map((part) => credentialVariable(scheme.name, part, settings.namespace));
}

export function credentialVariables(catalog: Catalog): string[] {
  return catalog.schemes().flatMap((scheme) => variablesOf(scheme, catalog));
}

export type BoundSource = LoadedSource & { origins: readonly string[] };

/**
 * Keeps each credential with the API that it was set for, for the life of the process: a source keeps the
 * origins of its first load, even if it is deleted and added again, and a variable stays with one source.
 */
export function createCredentialBindings(env: NodeJS.ProcessEnv) {
  let firstOrigins = new Map<string, readonly string[]>();
  let owners = new Map<string, Pick<LoadedSource, 'config'>>();

  return {
    /** Gives what `use` makes of the bound sources, and remembers nothing if that throws. */
    bind<T>(sources: LoadedSource[], use: (sources: BoundSource[]) => T): T {
      const [nextOrigins, nextOwners] = [new Map(firstOrigins), new Map(owners)];
      const bound = sources.map((source) => {
        const identity = identityOf(source);
        for (const variable of credentialVariables(source.catalog).filter((name) => env[name])) {
          const owner = nextOwners.get(variable) ?? source;
          if (identityOf(owner) !== identity) {
            throw new Error(
              `${variable} would go to both ${nameOf(owner)} and ${nameOf(source)}. Give them distinct namespaces.`,
            );
          }
          nextOwners.set(variable, { config: source.config });
        }
        const origins = nextOrigins.get(identity) ?? source.catalog.origins();
        nextOrigins.set(identity, origins);
        return { ...source, origins };
      });
      const made = use(bound);
      [firstOrigins, owners] = [nextOrigins, nextOwners];
      return made;
    },
  };
}
