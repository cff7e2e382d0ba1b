import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { type KeyboardEvent, useCallback, useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Item } from './list-items.ts';
import { ROW_HEIGHT, TAG_HEIGHT, TagLine, ToolLine } from './list-lines.tsx';
import { useChosenRow } from './use-chosen-row.ts';

const STEPS: Record<string, number> = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 10,
  PageUp: -10,
  End: Infinity,
  Home: -Infinity,
};

/** The arrows keep to the same control in the next line, if it has one. */
const COLUMNS = ['input:enabled', '[data-column=effect]'];

/** On a narrow screen a long name wraps, and its line grows. */
const leastHeight = (item?: Item) => (item?.row ? ROW_HEIGHT : TAG_HEIGHT);

interface ToolListProps {
  items: Item[];
  isFolded(tag: string | undefined): boolean;
  onFold(tag: string | undefined): void;
  onFocus(item: Item): void;
}

/** A virtual list: only visible lines are rendered. It is one Tab stop, and the arrows move between lines. */
export function ToolList({ items, isFolded, onFold, onFocus }: ToolListProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const chosenKey = useChosenRow()?.key;
  const [activeId, setActiveId] = useState<string>();
  const active = Math.max(
    0,
    items.findIndex(({ id }) => id === activeId),
  );
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => items[index]?.id ?? index, [items]),
    estimateSize: (index) => leastHeight(items[index]),
    rangeExtractor: useCallback(
      (range: Parameters<typeof defaultRangeExtractor>[0]) =>
        [...new Set([...defaultRangeExtractor(range), active])].sort((a, b) => a - b),
      [active],
    ),
    overscan: 6,
  });

  // biome-ignore lint/correctness/useExhaustiveDependencies: a tick must not scroll back to the chosen tool
  useEffect(() => {
    const index = items.findIndex(({ id }) => id === chosenKey);
    // Centre a chosen tool that is off screen. One that was clicked is visible, and must not move.
    const isNear = list.getVirtualItems().some((item) => item.index === index);
    if (index > 1) list.scrollToIndex(index, { align: isNear ? 'auto' : 'center' });
  }, [chosenKey]);

  function move(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const index = Math.max(0, Math.min(items.length - 1, active + step));
    flushSync(() => setActiveId(items[index]?.id));
    const line = scroller.current?.querySelector(`[data-index="${index}"]`);
    const column = COLUMNS.find((selector) => (event.target as Element).matches(selector));
    (line?.querySelector<HTMLElement>(column ?? 'button') ?? line?.querySelector('button'))?.focus();
  }

  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
      <ul aria-label="Tools by tag" onKeyDown={move} className="relative" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const item = items[index] as Item;
          const { id, group, row } = item;
          const tabIndex = index === active ? 0 : -1;
          return (
            <li
              key={id}
              ref={list.measureElement}
              data-index={index}
              aria-posinset={index + 1}
              aria-setsize={items.length}
              onFocus={() => {
                setActiveId(id);
                onFocus(item);
              }}
              className="absolute inset-x-0 grid grid-cols-1"
              style={{ top: start, minHeight: leastHeight(item) }}
            >
              {row ? (
                <ToolLine row={row} chosen={row.key === chosenKey} tabIndex={tabIndex} />
              ) : (
                <TagLine
                  group={group}
                  folded={isFolded(group.tag)}
                  onFold={() => onFold(group.tag)}
                  tabIndex={tabIndex}
                />
              )}
            </li>
          );
        })}
      </ul>
    </div>
  );
}
