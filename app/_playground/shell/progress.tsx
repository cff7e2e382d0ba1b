import { useEffect, useState } from 'react';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';

/** The indicator waits this long, so that it does not flash for quick work. */
const DELAY_MS = 250;

export function Progress() {
  const work = usePlayground((state) => state.work);
  const isWorking = work !== undefined;
  const [isLong, setLong] = useState(false);
  useEffect(() => {
    setLong(false);
    const timer = isWorking ? setTimeout(() => setLong(true), DELAY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [isWorking]);

  if (!work || !isLong) return null;
  return (
    <div className="absolute top-full left-1/2 z-30 mt-3 flex w-72 -translate-x-1/2 items-center gap-3 overflow-hidden rounded-lg border bg-surface py-1.5 pr-1.5 pl-3 shadow-float">
      <span role="status" className="flex-1 truncate font-medium text-xs">
        {work.label}…
      </span>
      <Button small onClick={work.cancel}>
        Cancel
      </Button>
      <span
        role="progressbar"
        aria-label={work.label}
        className="absolute bottom-0 left-0 h-0.5 w-1/3 bg-accent motion-safe:animate-sweep"
      />
    </div>
  );
}
