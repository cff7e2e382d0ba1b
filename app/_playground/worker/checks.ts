import { own } from '../../../lib/base/json.ts';
import type { Diagnostic } from '../../../lib/document/document.ts';
import { DOCUMENT_REMEDIES } from '../../../lib/document/remedies.ts';
import { REMEDIES } from '../../../lib/mapping/diagnostics.ts';
import { clientReport } from '../../../lib/mapping/projection/client-report.ts';
import { buildTools } from './build-tools.ts';
import { qualityHints } from './hints.ts';
import { session } from './session.ts';

const ORDER = ['error', 'warning', 'info'];
const FEW_TOOLS = 200;
const NAMED_TOOLS = 20;

export interface Finding extends Diagnostic {
  remedy?: string;
}

export async function checks() {
  const { source, catalog } = session();
  await buildTools(catalog);
  const findings: Finding[] = [...source.diagnostics, ...catalog.diagnostics()]
    .map((diagnostic) => ({
      ...diagnostic,
      remedy: own(REMEDIES, diagnostic.code) ?? own(DOCUMENT_REMEDIES, diagnostic.code),
    }))
    .sort((one, other) => ORDER.indexOf(one.severity) - ORDER.indexOf(other.severity));
  return { findings, hints: qualityHints(catalog.tools) };
}

/** For the tab's badge. Undefined where it would mean building a large selection again after every tick. */
export async function problemCount(): Promise<number | undefined> {
  const { source, catalog, candidates } = session();
  if (catalog !== candidates.catalog && catalog.tools.length > FEW_TOOLS) return undefined;
  await buildTools(catalog);
  return [...source.diagnostics, ...catalog.diagnostics()].filter(({ severity }) => severity !== 'info').length;
}

export async function clients() {
  const { catalog } = session();
  return clientReport(await buildTools(catalog)).map((report) => ({
    ...report,
    problems: report.problems.map(({ tools, ...problem }) => ({
      ...problem,
      tools: tools.slice(0, NAMED_TOOLS),
    })),
  }));
}
