import { ArrowDownLeft, ArrowUpRight, RotateCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Section } from '../ui/section.tsx';
import { type LogEntry, type Plan, useTry } from './try-state.ts';

interface Replaying {
  canReplay(plan: Plan): boolean;
  onReplay(plan: Plan): void;
}

export function MessageLog({ children, ...replaying }: Replaying & { children: ReactNode }) {
  const log = useTry((state) => state.log);
  const [withHandshakes, setWithHandshakes] = useState(false);
  const shown = log.filter((entry, index) => withHandshakes || entry.replay || (!entry.sent && log[index - 1]?.replay));
  return (
    <Section
      title="JSON-RPC log"
      hint={log.length === 0 && 'Every message between the MCP client and the server appears here.'}
      actions={
        <span className="flex">
          {log.length > 0 && (
            <Button
              small
              variant="ghost"
              aria-pressed={withHandshakes}
              onClick={() => setWithHandshakes(!withHandshakes)}
            >
              Handshakes
            </Button>
          )}
          {children}
        </span>
      }
    >
      {shown.length > 0 && (
        <ol className="divide-y rounded-lg border">
          {shown.map((entry) => (
            <Message key={entry.id} entry={entry} {...replaying} />
          ))}
        </ol>
      )}
    </Section>
  );
}

function Message({
  entry: { sent, label, text, upstream, replay },
  canReplay,
  onReplay,
}: Replaying & { entry: LogEntry }) {
  const [isOpen, setOpen] = useState(false);
  const Arrow = sent ? ArrowUpRight : ArrowDownLeft;
  return (
    <li>
      <div className="flex items-center pr-0.5">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
          className="flex h-8 min-w-0 flex-1 items-center gap-2 px-3 text-left"
        >
          <Arrow
            role="img"
            aria-label={sent ? 'Sent' : 'Received'}
            size={13}
            className={sent ? 'shrink-0 text-accent' : 'shrink-0 text-muted'}
          />
          <span className="truncate font-mono text-xs">{label}</span>
          {replay && <Badge tone={upstream === 'live' ? 'accent' : 'neutral'}>{upstream}</Badge>}
        </button>
        {replay && (
          <Button small variant="ghost" icon={RotateCw} disabled={!canReplay(replay)} onClick={() => onReplay(replay)}>
            Replay
          </Button>
        )}
      </div>
      {isOpen && (
        <div className="px-2 pb-2">
          <CodeBlock label="Message" language="json" code={text} />
        </div>
      )}
    </li>
  );
}
