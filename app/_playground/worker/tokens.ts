import { oncePer } from '../../../lib/base/once.ts';
import { modelText } from '../../../lib/changes/model-text.ts';
import { tokenCounter } from '../../../lib/changes/tokens.ts';
import type { Tool } from '../../../lib/mapping/catalog.ts';
import { operationSettings } from '../../../lib/mapping/context.ts';
import { advertise } from '../../../lib/mapping/projection/advertise.ts';
import { type Session, type Source, session } from './session.ts';

/** Counting runs in short slices, so that ticking a tool never waits long for the worker. */
const SLICE_MS = 12;

const countsOf = oncePer((_: Source) => ({ shared: '', byTool: new Map<string, number>() }));

/** Editing one tool keeps the counts of all the others. */
function keptCounts({ source, settings }: Session): Map<string, number> {
  const { include, exclude, readOnly, operations, disclosure, ...shared } = settings;
  const kept = countsOf(source);
  if (kept.shared !== JSON.stringify(shared))
    Object.assign(kept, { shared: JSON.stringify(shared), byTool: new Map() });
  return kept.byTool;
}

function identityOf({ name, operation, catalog }: Tool): string {
  return JSON.stringify([operation.key, name, operationSettings(catalog.settings, operation)]);
}

/** The token costs of the candidates from that index on, for as long as one slice lasts. */
export async function countTokens(from: number) {
  const count = await tokenCounter();
  const present = session();
  const { tools } = present.candidates.catalog;
  const kept = keptCounts(present);
  const costs: [key: string, tokens: number][] = [];
  const deadline = performance.now() + SLICE_MS;
  for (const tool of tools.slice(from)) {
    const identity = identityOf(tool);
    const tokens = kept.get(identity) ?? count(modelText(advertise(tool)));
    kept.set(identity, tokens);
    costs.push([tool.operation.key, tokens]);
    if (performance.now() > deadline) break;
  }
  return { costs, done: from + costs.length >= tools.length, costStamp: present.candidates.stamp };
}
