import type { Json } from '../../base/json.ts';
import type { Diagnostic } from '../../document/document.ts';
import type { Catalog, FixedInput, Tool } from '../../mapping/catalog.ts';
import { operationSettings } from '../../mapping/context.ts';
import { collapse, reportInto } from '../../mapping/diagnostics.ts';
import { conform } from './conform.ts';
import { type Problem, problemText } from './problem.ts';

// A fixed value that its schema forbids is a warning, and is still sent: the document may be the one that is wrong.

/** Up to this many, a start checks every tool. */
const FEW_TOOLS = 50;

function problemOf({ key, value, schemas, isJson }: FixedInput, tool: Tool): Problem | undefined {
  const { resolve } = tool.plan();
  // Outside JSON, 5 and "5" are sent alike, and so are a value and a list of just that.
  const isScalar = typeof value === 'number' || typeof value === 'boolean';
  const spellings: Json[] = isScalar && !isJson ? [value, String(value)] : [value];
  const options = { resolve, lenient: true, repair: !isJson, maxProblems: 1 };
  const problems = schemas().flatMap((schema) =>
    spellings.map((each) => conform(each, schema, options, [key]).problems[0]),
  );
  return problems.includes(undefined) ? undefined : problems[0];
}

/** The fixed values that these tools' schemas forbid, or only those of one entry. */
export function checkFixedValues(tools: Tool[], key?: string): Diagnostic[] {
  const found: Diagnostic[] = [];
  for (const tool of tools) {
    if (tool.plan().unchecked) continue;
    for (const fixed of tool.pins().fixed) {
      const problem = (key ?? fixed.key) === fixed.key && problemOf(fixed, tool);
      const report = reportInto(found, tool.operation.pointer, tool.operation.key);
      if (problem) report('invalid-fixed-value', `The fixed value does not fit the document. ${problemText(problem)}`);
    }
  }
  return collapse(found);
}

/** The same, for enough tools to meet every entry once, so that a large server need not build them all to start. */
export function spotCheckFixedValues({ tools, settings }: Catalog): Diagnostic[] {
  const unmet = new Set(Object.keys(settings.fixed));
  const checksAll = unmet.size > 0 && tools.length <= FEW_TOOLS;
  const meetsEntry = (tool: Tool) =>
    unmet.size > 0 && tool.pins().applied.filter(({ key, specific }) => !specific && unmet.delete(key)).length > 0;
  const chosen = tools.filter(
    (tool) => checksAll || meetsEntry(tool) || operationSettings(settings, tool.operation).fixed,
  );
  return checkFixedValues(chosen);
}
