import { messageOf, UsageError } from '../base/errors.ts';
import { isUrl, withoutQuery } from '../base/url.ts';
import { chooseDisclosures } from '../discovery/disclosure.ts';
import { type Diagnostic, DocumentError } from '../document/document.ts';
import { createLocator } from '../document/locate.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { clientReport } from '../mapping/projection/client-report.ts';
import { UnmatchedError } from '../mapping/restrictions/unmatched.ts';
import { createCredentialBindings } from '../node/credential-bindings.ts';
import { createNodeGateway } from '../node/gateway.ts';
import type { SourceSetup } from '../node/load-source.ts';
import { allFindings, DownloadError, type LoadedSource, labelOf, loadSource } from '../node/load-source.ts';
import { mainFile } from '../node/read-document.ts';
import { findUnsentCredentials } from '../node/unsent-credentials.ts';
import { openLogins, signedInSchemes } from '../sign-in/local/logins.ts';
import { compileRoles } from './roles.ts';

export type Finding = Diagnostic & { document?: string; line?: number; column?: number };
export type Report = Awaited<ReturnType<typeof checkSources>>;

/** A source that does not load, or a clash between two, is a diagnostic like any other. */
export async function checkSources(setups: SourceSetup[]) {
  const failures: Finding[] = [];
  const sources: LoadedSource[] = [];
  const unloaded: SourceSetup[] = [];
  for (const setup of setups) {
    try {
      sources.push(await loadSource(setup));
    } catch (error) {
      if (error instanceof UsageError) throw error;
      unloaded.push(setup);
      const failure = failureOf(error);
      failures.push({ document: failure.line ? fileOf(setup) : labelOf(setup.config), ...failure });
    }
  }
  try {
    createCredentialBindings(process.env).bind(sources, createNodeGateway);
    compileRoles(sources);
  } catch (error) {
    failures.push(failureOf(error));
  }
  const disclosureOf = chooseDisclosures(sources.map(({ catalog }) => catalog));
  const loginsOf = (catalog: Catalog) => {
    const source = sources.find((one) => one.catalog === catalog && one.loginCommand);
    if (!source || catalog.schemes().length === 0) return {};
    return { signedIn: signedInSchemes(openLogins(), source), login: source.loginCommand?.() };
  };
  const each = <T>(read: (source: LoadedSource) => T[]) =>
    sources.flatMap((source) => read(source).map((item) => ({ document: labelOf(source.config), ...item })));

  return {
    sources: each(({ catalog }) => [
      {
        namespace: catalog.settings.namespace,
        title: catalog.title,
        operations: catalog.operations.length,
        tools: catalog.tools.length,
        disclosure: disclosureOf(catalog),
        servers: catalog.servers(),
        tokenUrls: tokenUrlsOf(catalog),
        origins: catalog.origins(),
        ...loginsOf(catalog),
      },
    ]),
    skipped: each(({ catalog }) =>
      catalog.skipped.map((skipped) => ({ ...skipped, operation: skipped.operation.key })),
    ),
    diagnostics: failures.concat(
      findUnsentCredentials(sources, process.env, unloaded),
      ...(await Promise.all(sources.map(findingsOf))),
    ),
    clients: each(({ catalog }) => clientReport(catalog)),
  };
}

/** What a line number counts in: of a folder, its main file. */
function fileOf({ config }: SourceSetup): string {
  return isUrl(config.document) || config.document === '-' ? labelOf(config) : mainFile(config.document);
}

function tokenUrlsOf(catalog: Catalog): string[] {
  const urls = catalog
    .schemes()
    .flatMap((scheme) => (scheme.type === 'oauth' ? [scheme.tokenUrl, scheme.refreshUrl] : []));
  return [...new Set(urls.flatMap((url) => (url ? [withoutQuery(url)] : [])))];
}

function failureOf(error: unknown): Finding {
  const cause = error instanceof Error && error.cause instanceof DocumentError ? error.cause : undefined;
  const isUnmatched = error instanceof Error && error.cause instanceof UnmatchedError;
  const code = cause?.code ?? (isUnmatched ? 'unmatched-setting' : 'not-loaded');
  const { file, ...position } = cause?.position ?? {};
  // `check` prints the file and the line itself.
  const message = messageOf(error instanceof DownloadError ? error.cause : (cause ?? error)).replace(
    file ? `${file}, line ${cause?.position?.line}: ` : '',
    '',
  );
  return { severity: 'error', code, message, pointer: '', ...position, ...(file && { document: file }) };
}

async function lockDifferences(source: LoadedSource): Promise<Diagnostic[]> {
  const lines = source.locked ? (await import('../node/accept.ts')).differencesFromLock(source) : [];
  return lines.map((message) => ({ severity: 'warning', code: 'lock-outdated', message, pointer: '' }));
}

async function findingsOf(source: LoadedSource): Promise<Finding[]> {
  const { config, loaded } = source;
  const main = fileOf(source);
  const diagnostics = [...allFindings(source), ...(await lockDifferences(source))];
  // Finding lines means reading the text again, which notes alone are not worth.
  const needsLines = diagnostics.some(({ severity, pointer }) => severity !== 'info' && pointer !== '');
  const locate = needsLines && loaded.text ? await createLocator(loaded.text, loaded.overlaid) : undefined;
  return diagnostics.map(({ at, ...diagnostic }) => {
    const { file, line, column } = at ?? locate?.(diagnostic.pointer) ?? {};
    return { document: file ?? (line ? main : labelOf(config)), ...diagnostic, line, column };
  });
}
