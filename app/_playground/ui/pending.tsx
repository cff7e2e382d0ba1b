import { LoaderCircle } from 'lucide-react';
import { Notice } from './notice.tsx';

/** A placeholder for a result that is still loading, or has failed. */
export function Pending({ error, children = 'Working' }: { error?: string; children?: string }) {
  if (error) {
    return (
      <Notice tone="bad" className="m-4">
        {error}
      </Notice>
    );
  }
  return (
    <p role="status" className="flex animate-late items-center justify-center gap-2 py-10 text-muted text-xs">
      <LoaderCircle aria-hidden size={14} className="motion-safe:animate-spin" />
      {children}…
    </p>
  );
}
