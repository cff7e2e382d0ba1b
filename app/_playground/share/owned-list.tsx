import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button, IconButton } from '../ui/button.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Section } from '../ui/section.tsx';
import { useAction } from '../ui/use-action.ts';

interface Owned {
  id: string;
  url: string;
  title: string;
  createdAt: number;
}

interface OwnedListProps<T> {
  title: string;
  hint?: string;
  items: T[];
  badges?(item: T): ReactNode;
  onDelete(item: T): Promise<void>;
}

const DATE = new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

/** What this browser has stored on the server. Only this browser has the tokens to delete it. */
export function OwnedList<T extends Owned>({ title, hint, items, badges, onDelete }: OwnedListProps<T>) {
  if (items.length === 0) return null;
  return (
    <Section title={title} hint={hint}>
      <ul className="divide-y rounded-lg border">
        {items.map((item) => (
          <Row key={item.id} item={item} onDelete={() => onDelete(item)}>
            {badges?.(item)}
          </Row>
        ))}
      </ul>
    </Section>
  );
}

function Row({ item, onDelete, children }: { item: Owned; onDelete(): Promise<void>; children: ReactNode }) {
  const [isAsking, setAsking] = useState(false);
  const [isBusy, run] = useAction();
  return (
    <li className="flex items-center gap-1 py-2 pr-1.5 pl-3">
      <div className="min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-x-1.5 gap-y-0.5">
          <span className="wrap-anywhere font-medium">{item.title}</span>
          {children}
          <span className="shrink-0 text-muted text-xs max-sm:hidden">{DATE.format(item.createdAt)}</span>
        </p>
        <p className="truncate font-mono text-2xs text-muted">{item.url}</p>
      </div>
      {isAsking ? (
        <>
          <Button small autoFocus onClick={() => setAsking(false)}>
            Keep
          </Button>
          <Button small variant="danger" disabled={isBusy} onClick={() => run(onDelete)}>
            Delete for everyone
          </Button>
        </>
      ) : (
        <>
          <CopyButton text={item.url} />
          <IconButton label={`Delete ${item.title}`} icon={Trash2} onClick={() => setAsking(true)} />
        </>
      )}
    </li>
  );
}
