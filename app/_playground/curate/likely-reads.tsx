import { counted } from '../../../lib/base/wording.ts';
import { Button } from '../ui/button.tsx';
import { showError } from '../ui/toast.ts';
import type { Row } from '../worker/views.ts';
import { setReads } from './row-badges.tsx';

interface LikelyReadsProps {
  rows: Row[];
  /** Whether the list shows just these rows. They are marked only once they can be seen. */
  isShown: boolean;
  show(isShown: boolean): void;
}

/** Offers to count as reads the POSTs that look like reads. */
export function LikelyReads({ rows, isShown, show }: LikelyReadsProps) {
  const keys = rows.filter((row) => row.likelyRead).map(({ key }) => key);
  if (keys.length === 0) return null;
  const markAll = () => setReads(keys, true).then(() => show(false), showError);
  return (
    <div className="flex shrink-0 items-center gap-2 border-t py-1.5 pr-2 pl-3 text-xs">
      <p className="mr-auto text-muted">
        {isShown
          ? 'Check that each changes nothing.'
          : `${counted(keys.length, 'POST')} ${keys.length === 1 ? 'looks like a read' : 'look like reads'}.`}
      </p>
      <Button small variant={isShown ? 'primary' : undefined} onClick={isShown ? markAll : () => show(true)}>
        {isShown ? `Mark ${counted(keys.length, 'read')}` : 'Review'}
      </Button>
    </div>
  );
}
