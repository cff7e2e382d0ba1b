import { useChosenRow } from '../curate/use-chosen-row.ts';
import { useEngine } from '../engine/use-engine.ts';
import { Unticked } from '../inspect/tool-tab.tsx';
import { changeSettings } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Segmented, Select } from '../ui/choice.tsx';
import { Pending } from '../ui/pending.tsx';
import { Empty } from '../ui/section.tsx';
import { CallConsole } from './call-console.tsx';
import { useTry } from './try-state.ts';

const UPSTREAMS = { sample: 'Sample', live: 'Live' };

export default function TryTab() {
  const row = useChosenRow();
  const mode = usePlayground((state) => state.overview?.disclosure.mode);
  const upstream = useTry((state) => state.upstream);
  const { value: detail, error, fresh } = useEngine('toolDetail', row && [row.key]);
  const { value: modeTools = [] } = useEngine('modeTools', [row?.key]);
  const picked = useTry((state) => state.picked);
  const setPicked = (chosen: typeof picked) => useTry.setState({ picked: chosen });
  if (!row || row.skipped) return <Empty title="Nothing to try">Choose a tool in the list.</Empty>;
  if (!detail || !fresh) return <Pending error={error} />;

  const callables = [detail.callable, ...modeTools];
  const wanted = picked.beside === row.key ? (picked.name ?? modeTools[0]?.name) : undefined;
  const callable = callables.find(({ name }) => name === wanted) ?? detail.callable;
  const switchTo = (disclosure: 'search' | 'code') => (
    <button
      type="button"
      className="link"
      onClick={() => {
        changeSettings({ disclosure });
        setPicked({ beside: row.key });
      }}
    >
      {disclosure} mode
    </button>
  );
  return (
    <div className="space-y-4 p-4">
      <div className="space-y-1.5">
        <div className="flex flex-wrap items-center justify-between gap-2">
          {modeTools.length > 0 ? (
            <span className="min-w-0 font-mono font-semibold">
              <Select
                label="Tool to call"
                options={Object.fromEntries(callables.map(({ name }) => [name, name]))}
                value={callable.name}
                onChange={(name) => setPicked({ name, beside: row.key })}
              />
            </span>
          ) : (
            <h3 className="wrap-anywhere font-mono font-semibold text-base">{callable.name}</h3>
          )}
          <Segmented
            label="Upstream"
            options={UPSTREAMS}
            value={upstream}
            onChange={(chosen) => useTry.setState({ upstream: chosen })}
          />
        </div>
        <p className="text-muted text-xs">
          {mode === 'all' ? (
            <>
              You can also switch the server to {switchTo('search')} or {switchTo('code')}, and try that.
            </>
          ) : (
            <>
              In {mode} mode, a model starts with{' '}
              <button type="button" className="link" onClick={() => setPicked({ beside: row.key })}>
                {modeTools[0]?.name}
              </button>
              . You can also switch to {switchTo(mode === 'code' ? 'search' : 'code')}.
            </>
          )}
        </p>
      </div>
      {!row.on && callable === detail.callable && <Unticked row={row} />}
      <CallConsole key={callable.name} callable={callable} isServed={row.on || callable !== detail.callable} />
    </div>
  );
}
