import { isPlaceholder } from '../call/credential-names.ts';
import { earlyFindings } from '../cli/findings.ts';
import type { Log } from '../network/log.ts';
import { type BoundSource, credentialVariables } from '../node/credential-bindings.ts';
import { labelOf } from '../node/load-source.ts';

const MAX_NAMES = 2000;
const MAX_FINDINGS = 20;

/** Logs what a source became: its tools, where its requests go, and which credentials are set. */
export function announce(source: BoundSource, log: Log): void {
  const { config, catalog, origins } = source;
  const where = { document: labelOf(config), namespace: config.namespace };
  log.info('source loaded', {
    ...where,
    title: catalog.title,
    origins: catalog.origins(),
    credentials: Object.fromEntries(
      credentialVariables(catalog).map((name) => [name, isPlaceholder(process.env[name] ?? '') ? 'unset' : 'set']),
    ),
    skipped: catalog.skipped.length,
    toolCount: catalog.tools.length,
    tools: catalog.tools.slice(0, MAX_NAMES).map((tool) => tool.name),
  });
  for (const { severity, message, code, operation } of earlyFindings(source).slice(0, MAX_FINDINGS)) {
    log[severity === 'error' ? 'error' : 'warn'](message, { ...where, code, operation });
  }
  const unbound = catalog.origins().filter((origin) => !origins.includes(origin));
  if (unbound.length > 0) {
    log.warn('new origins get no credential until the server restarts', { ...where, origins: unbound });
  }
}
