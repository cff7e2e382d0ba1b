import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { hitOf, hitText } from '../../lib/discovery/search/hits.ts';
import { createSurface } from '../../lib/discovery/surface.ts';
import type { Catalog } from '../../lib/mapping/catalog.ts';
import { DOCUMENTS } from '../documents.ts';
import { report } from '../speed/report.ts';
import { catalogsOf } from './catalog.ts';

const HITS = 5;
/** How many tools of a document are sampled, evenly, for the cost of a hit. */
const SAMPLED_HITS = 1500;

export function count(value: unknown): number {
  return countTokens(typeof value === 'string' ? value : JSON.stringify(value), { disallowedSpecial: new Set() });
}

export async function tokens(): Promise<void> {
  for (const name of ['github', 'stripe', 'graph'] as const) {
    const catalog = await catalogsOf(DOCUMENTS[name]);
    if (name !== 'graph') {
      report(`${name}: every tool`, everyTool(catalog({ disclosure: 'all' })), 'tokens');
      const compact = everyTool(catalog({ disclosure: 'all', detail: 'compact' }));
      report(`${name}: every tool, compact`, compact, 'tokens', name === 'github' ? { atMost: 150_000 } : undefined);
    }
    const search = createSurface([catalog({ disclosure: 'search' })]);
    report(`${name}: search mode, tools/list`, count({ tools: search.list() }), 'tokens', { atMost: 400 });
    report(`${name}: search mode, instructions`, count(search.instructions()), 'tokens', { atMost: 150 });
    report(`${name}: the five costliest hits`, costliestHits(catalog()), 'tokens', { atMost: 1000 });
    const code = createSurface([catalog({ disclosure: 'code' })]);
    report(`${name}: code mode, tools/list`, count({ tools: code.list() }), 'tokens');
  }
}

/** Name, description and inputSchema of each tool, and the instructions. */
function everyTool(catalog: Catalog): number {
  const surface = createSurface([catalog]);
  const tools = surface.list().map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  return count(tools) + count(surface.instructions());
}

/** A client shows the text or the JSON, so each hit counts at the larger. */
function costliestHits({ tools }: Catalog): number {
  const step = Math.ceil(tools.length / SAMPLED_HITS);
  const hits = tools.filter((_, at) => at % step === 0).map(hitOf);
  const costs = hits.map((hit) => Math.max(count(hit), count(hitText(hit))) + 1).sort((a, b) => b - a);
  return costs.slice(0, HITS).reduce((sum, cost) => sum + cost, 0);
}
