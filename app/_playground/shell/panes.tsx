import clsx from 'clsx';
import { type CSSProperties, useState } from 'react';
import { ToolsPane } from '../curate/tools-pane.tsx';
import { DocumentPane } from '../source/document-pane.tsx';
import { usePlayground } from '../state/store.ts';
import { Inspector } from './inspector.tsx';

/** Percentages of the window's width. */
const LEAST = { document: 12, tools: 22, inspector: 30 };
const ARROWS: Record<string, number> = { ArrowLeft: -2, ArrowRight: 2 };

/** Three panes side by side, or one at a time on a narrow screen. */
export function Panes() {
  const shown = usePlayground((state) => state.pane);
  const [first, setFirst] = useState(28);
  const [second, setSecond] = useState(58);
  const pane = (name: typeof shown) => clsx('min-h-0 min-w-0', name !== shown && 'max-lg:hidden');
  return (
    <main
      style={{ '--columns': `${first}% 1px ${second - first}% 1px minmax(0, 1fr)` } as CSSProperties}
      className="grid min-h-0 flex-1 grid-cols-1 grid-rows-1 lg:grid-cols-(--columns)"
    >
      <div className={pane('document')}>
        <DocumentPane />
      </div>
      <Divider
        label="Resize the document"
        at={first}
        min={LEAST.document}
        max={second - LEAST.tools}
        onMove={setFirst}
      />
      <div className={pane('tools')}>
        <ToolsPane />
      </div>
      <Divider
        label="Resize the tool list"
        at={second}
        min={first + LEAST.tools}
        max={100 - LEAST.inspector}
        onMove={setSecond}
      />
      <div className={pane('inspector')}>
        <Inspector />
      </div>
    </main>
  );
}

interface DividerProps {
  label: string;
  at: number;
  min: number;
  max: number;
  onMove(at: number): void;
}

function Divider({ label, at, min, max, onMove }: DividerProps) {
  const move = (to: number) => onMove(Math.min(max, Math.max(min, to)));
  return (
    <hr
      tabIndex={0}
      aria-label={label}
      aria-orientation="vertical"
      aria-valuenow={Math.round(at)}
      onKeyDown={({ key }) => move(at + (ARROWS[key] ?? 0))}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX }) =>
        currentTarget.hasPointerCapture(pointerId) && move((clientX / innerWidth) * 100)
      }
      className="relative z-10 h-full cursor-col-resize touch-none select-none overflow-visible border-0 bg-line after:absolute after:inset-y-0 after:-right-1.5 after:left-0 hover:bg-accent max-lg:hidden"
    />
  );
}
