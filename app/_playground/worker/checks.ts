import { own } from '../../../lib/base/json.ts';
import { checkFixedValues } from '../../../lib/call/arguments/fixed-values.ts';
import type { Diagnostic } from '../../../lib/document/document.ts';
import { DOCUMENT_REMEDIES } from '../../../lib/document/remedies.ts';
import { REMEDIES } from '../../../lib/mapping/diagnostics.ts';
import { clientReport } from '../../../lib/mapping/projection/client-report.ts';
import { buildTools } from './build-tools.ts';
import { qualityHints } from './hints.ts';
import { type Source, session } from './session.ts';

const ORDER = ['error', 'warning', 'info'];
const FEW_TOOLS = 200;
const NAMED_TOOLS = 20;
const REREAD = 'Other files are read only once. Make the correction in the files themselves, then load them again.';

export interface Finding extends Diagnostic {
  remedy?: string;
}

/**
 * The text's diagnostics, with what was found in the files that it came from. Alone, the text knows only that a
 * reference leads to another file, and would advise opening the folder.
 */
function documentFindings({ diagnostics, url }: Source, ofFiles: Diagnostic[] | undefined): Finding[] {
  if (!ofFiles && !url) return diagnostics;
  const byReference = new Map(ofFiles?.map(({ reference, message }) => [reference, message]));
  const explained = diagnostics.map((found): Finding => {
    const { reference } = found;
    if (reference === undefined || reference.startsWith('#')) return found;
    const message = byReference.get(reference) ?? `The reference "${reference}" leads to a file that was not read.`;
    return { ...found, message, remedy: REREAD };
  });
  const others = (ofFiles ?? []).filter(({ reference }) => reference === undefined);
  return [...explained, ...others.map((found) => ({ ...found, message: `When it was opened: ${found.message}` }))];
}

async function allFindings(ofFiles: Diagnostic[] | undefined): Promise<Finding[]> {
  const { source, catalog } = session();
  await buildTools(catalog);
  const ofDocument = documentFindings(source, ofFiles);
  // The mapping meets the same references again, and knows less about why they fail.
  const explained = new Set(ofDocument.flatMap(({ reference, pointer }) => (reference === undefined ? [] : pointer)));
  const isRepeat = ({ code, pointer }: Diagnostic) => code === 'missing-reference' && explained.has(pointer);
  return [
    ...ofDocument,
    ...catalog.diagnostics().filter((found) => !isRepeat(found)),
    ...checkFixedValues(catalog.tools),
  ];
}

export async function checks(ofFiles?: Diagnostic[]) {
  const { catalog } = session();
  const findings = (await allFindings(ofFiles))
    .map((found) => ({ remedy: own(REMEDIES, found.code) ?? own(DOCUMENT_REMEDIES, found.code), ...found }))
    .sort((one, other) => ORDER.indexOf(one.severity) - ORDER.indexOf(other.severity));
  return { findings, hints: qualityHints(catalog.tools) };
}

/** For the tab's badge. Undefined where it would mean building a large selection again after every tick. */
export async function problemCount(ofFiles?: Diagnostic[]): Promise<number | undefined> {
  const { catalog, candidates } = session();
  if (catalog !== candidates.catalog && catalog.tools.length > FEW_TOOLS) return undefined;
  return (await allFindings(ofFiles)).filter(({ severity }) => severity !== 'info').length;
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
