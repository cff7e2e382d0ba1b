import { type ReactNode, useState } from 'react';
import { useEngine } from '../engine/use-engine.ts';
import { showOverlay } from '../overlays/shown-overlay.ts';
import { choose, reveal } from '../source/reveal.ts';
import { usePlayground } from '../state/store.ts';
import type { Tone } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { LongList } from '../ui/long-list.tsx';
import { ToneIcon } from '../ui/notice.tsx';
import { formatNumber } from '../ui/numbers.ts';
import { inPageWords } from '../ui/page-wording.ts';
import { Pending } from '../ui/pending.tsx';
import { Prose } from '../ui/prose.tsx';
import { Empty } from '../ui/section.tsx';
import type { Finding } from '../worker/checks.ts';

const TONES = { error: 'bad', warning: 'warn', info: 'neutral' } as const;
const NOTHING = {
  problems: ['No problems', 'Every ticked operation became a tool as the document describes it.'],
  hints: ['No hints', 'Every ticked tool has a telling name and a description of its own.'],
  skipped: ['Nothing was skipped', 'Every operation can be a tool.'],
  notes: ['No notes', 'Nothing had to be adjusted on the way.'],
} as const;

export default function ChecksTab() {
  const rows = usePlayground((state) => state.overview?.rows) ?? [];
  const ofFiles = usePlayground((state) => state.draft?.findings);
  const { value, error } = useEngine('checks', [ofFiles]);
  const [chosen, setChosen] = useState<keyof typeof NOTHING>();
  if (!value) return <Pending error={error}>Checking every tool</Pending>;

  const lists = {
    problems: value.findings.filter(({ severity }) => severity !== 'info').map(findingEntry),
    hints: value.hints.map(
      ({ key, name, message }): EntryProps => ({
        tone: 'accent',
        place: name,
        message,
        action: 'Edit',
        onAction: () => choose(key),
      }),
    ),
    skipped: rows.flatMap(({ key, skipped }): EntryProps[] =>
      skipped
        ? [
            {
              tone: 'neutral',
              place: key,
              message: skipped.reason,
              action: 'Go to line',
              onAction: () => reveal({ key }, { focus: true }),
            },
          ]
        : [],
    ),
    notes: value.findings.filter(({ severity }) => severity === 'info').map(findingEntry),
  };
  const names = Object.keys(lists) as (keyof typeof lists)[];
  const view = chosen ?? names.find((name) => lists[name].length > 0) ?? 'problems';
  const label = (name: keyof typeof lists) =>
    `${name.charAt(0).toUpperCase()}${name.slice(1)} ${formatNumber(lists[name].length)}`;
  const options = Object.fromEntries(names.map((name) => [name, label(name)])) as Record<typeof view, string>;
  return (
    <div className="space-y-3 p-4">
      <Segmented label="Kind of check" options={options} value={view} onChange={setChosen} />
      {lists[view].length === 0 && <Empty title={NOTHING[view][0]}>{NOTHING[view][1]}</Empty>}
      <LongList key={view} label={view} items={lists[view]}>
        {(entry) => <Entry {...entry} />}
      </LongList>
    </div>
  );
}

function findingEntry({ severity, code, message, pointer, operation, remedy, at }: Finding): EntryProps {
  const subject = at ? `${at.file}:${at.line}` : operation;
  const place = (
    <>
      <span className="sr-only">{severity}: </span>
      {subject && <span className="mr-2">{subject}</span>}
      <span className={subject && 'inline-block font-normal text-muted'}>{code}</span>
    </>
  );
  const onAction = () => (at ? showOverlay(at.file, at.line) : reveal({ pointer }, { focus: true }));
  const jump = at || pointer ? { action: 'Go to line', onAction } : {};
  return { tone: TONES[severity], place, message, remedy, ...jump };
}

interface EntryProps {
  tone: Tone;
  place: ReactNode;
  message: string;
  remedy?: string;
  action?: string;
  onAction?(): void;
}

function Entry({ tone, place, message, remedy, action, onAction }: EntryProps) {
  return (
    <div className="flex items-start gap-x-2 py-2.5 pr-1.5 pl-3 text-xs @max-sm:flex-wrap">
      <ToneIcon tone={tone} />
      <div className="wrap-anywhere min-w-0 flex-1 space-y-0.5">
        <p className="font-medium font-mono">{place}</p>
        <p>
          <Prose text={inPageWords(message)} />
        </p>
        {remedy && (
          <p className="text-muted">
            <Prose text={inPageWords(remedy)} />
          </p>
        )}
      </div>
      {action && (
        <Button
          small
          variant="ghost"
          className="-mt-1 @max-sm:mt-0 @max-sm:-mb-2 @max-sm:w-full @max-sm:justify-end"
          onClick={onAction}
        >
          {action}
        </Button>
      )}
    </div>
  );
}
