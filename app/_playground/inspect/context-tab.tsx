import { useState } from 'react';
import { MODE_NAMES } from '../curate/budget.tsx';
import { useEngine } from '../engine/use-engine.ts';
import { choose } from '../source/reveal.ts';
import { changeSettings } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Segmented } from '../ui/choice.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { TokenChart } from './token-chart.tsx';

const DISCLOSURES = { auto: 'Auto', all: 'All', search: 'Search', code: 'Code' };
const MEANINGS = {
  all: 'The model gets every ticked tool, on every turn.',
  search: 'The model searches for the tool it needs, then calls it. Only pinned tools are listed.',
  code: 'The model writes a script that finds and calls tools. Only pinned tools are listed.',
};

export default function ContextTab() {
  const overview = usePlayground((state) => state.overview);
  // The choice shows at once; the overview follows when the worker has applied it.
  const chosen = usePlayground((state) => state.settings.disclosure);
  const { value: overhead } = useEngine('overhead', []);
  if (!overview) return null;
  const { mode, reason, setting } = overview.disclosure;
  return (
    <div className="space-y-6 p-4">
      <Section
        title="How tools are offered"
        actions={
          <Segmented
            label="Disclosure"
            options={DISCLOSURES}
            value={chosen ?? setting}
            onChange={(disclosure) => changeSettings({ disclosure })}
          />
        }
      >
        <Notice title={MODE_NAMES[mode]}>
          {reason} {MEANINGS[mode]}
        </Notice>
      </Section>
      <TokenChart overview={overview} overhead={overhead?.tokens ?? 0} />
      <ModelSearch />
      {overhead?.instructions && (
        <CodeBlock label="The server's instructions to the model" code={overhead.instructions} />
      )}
    </div>
  );
}

function ModelSearch() {
  const [query, setQuery] = useState('');
  const { value: hits, error, fresh } = useEngine('modelSearch', query.trim() ? [query] : undefined);
  return (
    <Section
      title="What a model would find"
      hint="The hits that search mode and code mode give for a task, best first."
    >
      <input
        type="search"
        aria-label="A task to search for"
        placeholder="Describe a task in plain words"
        value={query}
        onChange={(event) => setQuery(event.target.value)}
        className="control"
      />
      {error && <Notice tone="bad">{error}</Notice>}
      {fresh && hits?.length === 0 && <p className="text-muted text-xs">No ticked tool matches.</p>}
      {hits && hits.length > 0 && (
        <ol aria-label="Hits" className="divide-y overflow-hidden rounded-lg border">
          {hits.map(({ key, text }) => (
            <li key={key}>
              <button
                type="button"
                onClick={() => choose(key)}
                className="wrap-anywhere block w-full whitespace-pre-wrap px-3 py-2 text-left font-mono text-muted text-xs -outline-offset-2 hover:bg-canvas"
              >
                <span className="font-semibold text-ink">{text.slice(0, text.indexOf('('))}</span>
                {text.slice(text.indexOf('('))}
              </button>
            </li>
          ))}
        </ol>
      )}
    </Section>
  );
}
