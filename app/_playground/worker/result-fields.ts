import { messageOf } from '../../../lib/base/errors.ts';
import { exactValue, printExact } from '../../../lib/base/exact-json.ts';
import { compileSelection } from '../../../lib/base/jmespath.ts';
import { oncePer } from '../../../lib/base/once.ts';
import { callTool } from '../../../lib/call/call-tool.ts';
import { tokenCounter } from '../../../lib/changes/tokens.ts';
import type { Tool } from '../../../lib/mapping/catalog.ts';
import { defaultSelect, listedSelectArgument } from '../../../lib/mapping/select-argument.ts';
import { sampleArguments } from '../../../lib/samples/arguments.ts';
import { createSampleTransport } from '../../../lib/samples/transport.ts';
import { expressionOf, pickedBy, type Tree, toggled, treeOf } from './picked-fields.ts';
import { findTool } from './session.ts';

export interface FieldView {
  name: string;
  isList: boolean;
  ticked: 'all' | 'some' | 'none';
  fields: FieldView[];
}

/** The JSON of a successful sample call, before any `select`. */
const sampleOf = oncePer(async (tool: Tool) => {
  const outcome = await callTool(tool, sampleArguments(tool), { transport: createSampleTransport(tool.catalog) });
  if (outcome.kind !== 'response' || outcome.status >= 300 || outcome.body.kind !== 'json') return undefined;
  const value = exactValue(outcome.body);
  return { value, tree: treeOf([value]) };
});

function viewsOf(sample: Tree | undefined, picked: Tree | undefined, isAll = false): FieldView[] {
  return [...(sample?.fields ?? [])].map(([name, inner]) => {
    const below = picked?.fields.get(name);
    const ticked = below ? 'some' : isAll || picked?.fields.has(name) ? 'all' : 'none';
    return { name, isList: inner?.isList ?? false, ticked, fields: viewsOf(inner, below, ticked === 'all') };
  });
}

/** What the picker shows for one tool. */
export async function resultFields(key: string) {
  const tool = findTool(key);
  if (!tool) return undefined;
  const expression = defaultSelect(tool);
  const picked = expression ? pickedBy(expression) : undefined;
  const sample = await sampleOf(tool);
  // A document that describes no response leaves nothing to tick, but the real one may still be large.
  if (!sample?.tree && !listedSelectArgument(tool)) return undefined;
  return { expression, isHandWritten: Boolean(expression && !picked), fields: viewsOf(sample?.tree, picked) };
}

/** The sample's tokens without and with the default. Apart from the fields, which do not wait for the tokenizer. */
export async function resultTokens(key: string) {
  const tool = findTool(key);
  const sample = tool && (await sampleOf(tool));
  if (!tool || !sample) return undefined;
  const count = await tokenCounter();
  const before = count(printExact(sample.value));
  const expression = defaultSelect(tool);
  try {
    const value = expression ? compileSelection(expression)(sample.value) : undefined;
    if (value === null) return { before, problem: 'It matches nothing in the sample.' };
    return { before, after: expression ? count(printExact(value)) : undefined };
  } catch (error) {
    return { before, problem: `It fails on the sample. ${messageOf(error)}` };
  }
}

/** The expression after one tick. A hand-written one stays as it is. */
export async function toggleField(key: string, path: string[]): Promise<string | undefined> {
  const tool = findTool(key);
  const expression = tool && defaultSelect(tool);
  const picked = expression ? pickedBy(expression) : undefined;
  const tree = tool && (await sampleOf(tool))?.tree;
  if (!tree || (expression && !picked)) return expression;
  const next = toggled(picked, tree, path);
  return next && expressionOf(next);
}
