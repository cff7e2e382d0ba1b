import clsx from 'clsx';
import { ArrowRight, ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { PRESET_NAMES, type PresetName } from '../../../lib/settings/presets.ts';
import { useEngine } from '../engine/use-engine.ts';
import { changeSettings } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/choice.tsx';
import { LongList } from '../ui/long-list.tsx';
import { Pending } from '../ui/pending.tsx';

const OPTIONS = Object.fromEntries(PRESET_NAMES.map((name) => [name, name])) as Record<PresetName, string>;
const TONES = { added: 'good', removed: 'bad', changed: 'neutral' } as const;
const LINES: Record<string, string> = {
  '+': 'bg-good-soft text-good',
  '-': 'bg-bad-soft text-bad',
  '@': 'py-0.5 text-muted',
};

export function PresetComparison() {
  const inUse = usePlayground((state) => state.settings.preset ?? 'default');
  const [from, setFrom] = useState(inUse);
  const [to, setTo] = useState<PresetName>(inUse === 'default' ? 'oas2mcp' : 'default');
  const [opened, setOpened] = useState<string | null>();
  const { value, error, fresh } = useEngine('comparePresets', [from, to]);
  const openKey = opened === undefined ? value?.changed[0]?.key : opened;
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center gap-2">
        <Select label="From preset" options={OPTIONS} value={from} onChange={setFrom} />
        <ArrowRight aria-hidden size={14} className="text-muted" />
        <Select label="To preset" options={OPTIONS} value={to} onChange={setTo} />
        <Button
          small
          className="ml-auto"
          disabled={to === inUse}
          onClick={() => changeSettings({ preset: to === 'default' ? undefined : to })}
        >
          Use {to}
        </Button>
      </div>
      {value && fresh ? (
        <>
          <p className="text-muted text-xs">
            {from} gives {counted(value.counts[0], 'tool')} and {to} gives {counted(value.counts[1], 'tool')}.{' '}
            {value.changed.length === 0
              ? 'Their definitions are the same.'
              : `They differ on ${counted(value.changed.length, 'operation')}.`}
          </p>
          <LongList label="Differences" items={value.changed}>
            {({ key, change }) => (
              <>
                <button
                  type="button"
                  aria-expanded={key === openKey}
                  onClick={() => setOpened(key === openKey ? null : key)}
                  className="flex min-h-8 w-full items-center gap-1.5 px-2 text-left"
                >
                  <ChevronRight
                    aria-hidden
                    size={13}
                    className={clsx('shrink-0 text-muted', key === openKey && 'rotate-90')}
                  />
                  <span className="wrap-anywhere mr-auto font-mono text-xs">{key}</span>
                  <Badge tone={TONES[change]}>{change}</Badge>
                </button>
                {key === openKey && <Diff from={from} to={to} operation={key} />}
              </>
            )}
          </LongList>
        </>
      ) : (
        <Pending error={error}>Building both lists</Pending>
      )}
    </div>
  );
}

function Diff({ from, to, operation }: { from: PresetName; to: PresetName; operation: string }) {
  const { value: lines, error } = useEngine('diffOperation', [from, to, operation]);
  if (!lines) return <Pending error={error} />;
  return (
    <pre className="wrap-anywhere whitespace-pre-wrap border-t bg-canvas py-1 font-mono text-xs">
      {lines.map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a line is its position
        <span key={index} className={clsx('block px-3', LINES[line.charAt(0)])}>
          {line}
        </span>
      ))}
    </pre>
  );
}
