import { type ReactNode, useState } from 'react';
import { Button } from './button.tsx';
import { formatNumber } from './numbers.ts';

interface LongListProps<T> {
  label: string;
  items: readonly T[];
  step?: number;
  className?: string;
  children(item: T): ReactNode;
}

/** A list that may run to thousands, shown a step at a time. */
export function LongList<T>({
  label,
  items,
  step = 40,
  className = 'divide-y rounded-lg border',
  children,
}: LongListProps<T>) {
  const [limit, setLimit] = useState(step);
  if (items.length === 0) return null;
  return (
    <div className="space-y-2">
      <ul aria-label={label} className={className}>
        {items.slice(0, limit).map((item, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: the items have no identity, and the whole list changes at once
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {items.length > limit && (
        <Button small variant="ghost" onClick={() => setLimit(limit + 100)}>
          Show more ({formatNumber(items.length - limit)} left)
        </Button>
      )}
    </div>
  );
}
