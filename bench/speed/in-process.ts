import { readFileSync } from 'node:fs';
import { clearMergeCache, countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { callTool } from '../../lib/call/call-tool.ts';
import { loadDocument } from '../../lib/document/load.ts';
import { createLocator } from '../../lib/document/locate.ts';
import { decodeLink, encodeLink } from '../../lib/export/link.ts';
import { createCatalog } from '../../lib/mapping/create-catalog.ts';
import { advertise } from '../../lib/mapping/projection/advertise.ts';
import { sampleArguments } from '../../lib/samples/arguments.ts';
import { createSampleTransport } from '../../lib/samples/transport.ts';
import { COMPARED } from './inputs.ts';
import { alone, timed } from './measure.ts';
import { report } from './report.ts';

/** What the page's worker does beside mapping, run in Node. */
export async function inProcess(): Promise<void> {
  for (const [name, path] of Object.entries(COMPARED)) {
    const text = readFileSync(path, 'utf8');
    const figures = await alone(async () => ({ ...(await toolWork(text)), ...(await linkWork(text)) }));
    for (const [figure, ms] of Object.entries(figures)) report(`${figure}: ${name}`, ms, 'ms');
  }
}

async function toolWork(text: string) {
  const { tools } = createCatalog((await loadDocument(text)).document);
  const list = JSON.stringify(tools.map(advertise));
  const [first] = tools;
  if (!first) throw new Error('The document has no tools.');
  const transport = createSampleTransport(first.catalog);
  const sampleAll = async () => {
    for (const tool of tools) await callTool(tool, sampleArguments(tool), { transport });
  };
  return {
    'A sample call of every tool': await timed(sampleAll),
    "Counting the list's tokens": await timed(() => {
      clearMergeCache();
      return countTokens(list, { disallowedSpecial: new Set() });
    }),
    'Indexing pointers to lines': await timed(() => createLocator(text)),
  };
}

/** A document that is too large for a link has no figures. */
async function linkWork(text: string): Promise<Record<string, number>> {
  const link = { source: { text }, settings: {}, view: {} };
  const fragment = await encodeLink(link);
  if (!fragment) return {};
  return {
    'Making a link': await timed(() => encodeLink(link)),
    'Opening a link': await timed(() => decodeLink(fragment)),
  };
}
