import { ChevronsDownUp, ChevronsUpDown, Search } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { UndoButtons } from '../shell/undo.tsx';
import { usePlayground } from '../state/store.ts';
import { IconButton } from '../ui/button.tsx';
import { Select } from '../ui/choice.tsx';
import { formatNumber } from '../ui/numbers.ts';
import { Empty } from '../ui/section.tsx';
import type { Row } from '../worker/views.ts';
import { Budget } from './budget.tsx';
import { BulkActions } from './bulk-actions.tsx';
import { DocumentLink, Guidance, SEARCH_ID } from './guidance.tsx';
import { LikelyReads } from './likely-reads.tsx';
import { filterRows, type Item, listItems, REVIEW_VIEWS, VIEWS, type View } from './list-items.ts';
import { ToolList } from './tool-list.tsx';

export function ToolsPane() {
  const overview = usePlayground((state) => state.overview);
  const isStuck = usePlayground((state) => state.documentProblem !== undefined);
  return (
    <section aria-labelledby="tools-title" className="flex h-full flex-col">
      <div className="flex min-h-10 shrink-0 items-center gap-2 border-b pr-1.5 pl-3">
        <h2 id="tools-title" className="font-semibold">
          Tools
        </h2>
        <p role="status" aria-label="Tool count" className="mr-auto text-muted text-xs tabular-nums">
          {overview && `${formatNumber(overview.toolCount)} of ${formatNumber(overview.rows.length)} operations`}
        </p>
        <span className="flex">
          <UndoButtons />
        </span>
      </div>
      {overview && <ToolPicker key={overview.title} rows={overview.rows} />}
      {!overview && isStuck && (
        <Empty title="No tools yet">
          They appear here as soon as the document can be read. <DocumentLink />
        </Empty>
      )}
      <Guidance />
      {overview && <Budget overview={overview} />}
    </section>
  );
}

function ToolPicker({ rows }: { rows: Row[] }) {
  const review = usePlayground((state) => state.review);
  const [typed, setTyped] = useState('');
  const [view, setView] = useState<View>('all');
  const [folding, setFolding] = useState({ all: false, except: new Set<string | undefined>() });
  const views = (view === 'marked' || (review && !review.isFinished) ? REVIEW_VIEWS : VIEWS) as Record<View, string>;
  const query = useDeferredValue(typed.trim());
  // A row that is unticked in the Ticked view stays until the view changes. Removing it would drop the focus.
  // biome-ignore lint/correctness/useExhaustiveDependencies: each view and search starts afresh
  const touched = useMemo(() => new Set<string>(), [query, view]);
  const shown = useMemo(() => filterRows(rows, query, view, touched, review), [rows, query, view, touched, review]);
  const touch = ({ row, group }: Item) => {
    for (const { key } of row ? [row] : group.rows) touched.add(key);
  };
  const isFolded = useMemo(() => (tag: string | undefined) => folding.all !== folding.except.has(tag), [folding]);
  const items = useMemo(() => listItems(rows, shown, isFolded), [rows, shown, isFolded]);

  function toggleFold(tag: string | undefined) {
    const except = new Set(folding.except);
    if (!except.delete(tag)) except.add(tag);
    setFolding({ ...folding, except });
  }

  return (
    <>
      <div className="shrink-0 space-y-1.5 border-b p-2">
        <div className="flex gap-1.5">
          <div className="relative min-w-0 flex-1">
            <Search
              aria-hidden
              size={13}
              className="pointer-events-none absolute inset-y-0 left-2 my-auto text-muted"
            />
            <input
              id={SEARCH_ID}
              type="search"
              aria-label="Search tools"
              placeholder="Search name, path or tag"
              value={typed}
              onChange={(event) => {
                setTyped(event.target.value);
                if (folding.all || folding.except.size > 0) setFolding({ all: false, except: new Set() });
              }}
              className="control h-7 min-h-7 truncate pl-6.5 text-xs"
            />
          </div>
          <Select label="Show" options={views} value={view} onChange={setView} />
          <IconButton
            label={folding.all ? 'Unfold all tags' : 'Fold all tags'}
            icon={folding.all ? ChevronsUpDown : ChevronsDownUp}
            onClick={() => setFolding({ all: !folding.all, except: new Set() })}
          />
        </div>
        <BulkActions found={query ? shown : undefined} />
      </div>
      {items.length > 0 ? (
        <ToolList key={`${view} ${query}`} items={items} isFolded={isFolded} onFold={toggleFold} onFocus={touch} />
      ) : (
        <div className="flex-1">
          {rows.length === 0 ? (
            <Empty title="This document has no operations">Each operation under paths becomes a tool.</Empty>
          ) : (
            <Empty title="Nothing matches">Try fewer words, or show all.</Empty>
          )}
        </div>
      )}
      <LikelyReads rows={shown} isShown={view === 'likely'} show={(isShown) => setView(isShown ? 'likely' : 'all')} />
    </>
  );
}
