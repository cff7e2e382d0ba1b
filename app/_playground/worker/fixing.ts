import { type Json, objectOf, own } from '../../../lib/base/json.ts';
import { checkFixedValues, spotCheckFixedValues } from '../../../lib/call/arguments/fixed-values.ts';
import type { Diagnostic } from '../../../lib/document/document.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { propertiesOf } from '../../../lib/schema/keywords.ts';
import { parseSettings } from '../../../lib/settings/schema.ts';
import { findTool, session } from './session.ts';

const SHOWN = 3;

function lines(found: Diagnostic[]): string[] {
  return found.slice(0, SHOWN).map(({ operation, message }) => `${operation}: ${message}`);
}

/** The schema of an argument, named as in `fixed`, before it is shortened for a client. */
export function argumentSchema(key: string, name: string) {
  const tool = findTool(key);
  const root = tool?.definition().inputSchema ?? {};
  const isField = own(propertiesOf(root), name) === undefined;
  const holder = isField ? objectOf(propertiesOf(root).body) : root;
  const schema = objectOf(own(propertiesOf(holder), isField ? name.slice('body.'.length) : name));
  return { schema, root, inJson: (isField || name === 'body') && tool?.plan().body?.kind === 'json' };
}

/** What the document has against fixing this value: for that tool, and with `everywhere` for every ticked one too. */
export function tryFixedValue(key: string, name: string, value: Json, everywhere: boolean): string[] {
  const { source, settings, catalog } = session();
  const { include, exclude, readOnly, ...rest } = settings;
  const keys = new Set([key, ...(everywhere ? catalog.tools.map(({ operation }) => operation.key) : [])]);
  const trial = previewCatalog(
    source.document,
    parseSettings({ ...rest, fixed: { [name]: value }, unsupported: 'skip' }),
  );
  const tools = trial.tools.filter(({ operation }) => keys.has(operation.key));
  return lines(checkFixedValues(tools, name));
}

/** What the document has against the values that are fixed now: in one tool, or in the settings. */
export function fixedValueProblems(key?: string): string[] {
  if (key === undefined) return lines(spotCheckFixedValues(session().catalog));
  const tool = findTool(key);
  return checkFixedValues(tool ? [tool] : []).map(({ message }) => message);
}
