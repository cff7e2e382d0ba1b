import { Lock, LockOpen } from 'lucide-react';
import { useState } from 'react';
import { lazyDialog } from '../shell/lazy-part.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { LongList } from '../ui/long-list.tsx';
import { Prose } from '../ui/prose.tsx';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import type { ArgumentView, FixedView, ToolDetail } from '../worker/tool-detail.ts';
import { FixedValueNotice } from './fixed-value-notice.tsx';
import { fix, SCOPES } from './fixing.ts';

const FixDialog = lazyDialog(() => import('./fix-dialog.tsx'));

export function ArgumentTable({ detail }: { detail: ToolDetail }) {
  const [fixing, setFixing] = useState<ArgumentView>();
  const lines = [...detail.fixed, ...detail.arguments];
  return (
    <Section title="Arguments" hint={lines.length === 0 && 'This tool takes none.'}>
      <LongList label="Arguments" items={lines} step={8}>
        {(line) => (
          <div className="flex items-center gap-2 py-1.5 pr-1.5 pl-3 text-xs">
            {'scope' in line ? <Fixed {...line} /> : <Listed {...line} />}
            <Button
              small
              variant="ghost"
              icon={'scope' in line ? LockOpen : Lock}
              aria-label={`${'scope' in line ? 'Free' : 'Fix'} ${line.name}`}
              title={
                'scope' in line ? 'Let the model choose it again' : 'Always send one value, and hide it from the model'
              }
              onClick={() => ('scope' in line ? fix(detail, line.scope, line.name).catch(showError) : setFixing(line))}
            >
              {'scope' in line ? 'Free' : 'Fix value'}
            </Button>
          </div>
        )}
      </LongList>
      {detail.fixed.length > 0 && <FixedValueNotice operation={detail.key} />}
      {fixing && <FixDialog detail={detail} argument={fixing} onClose={() => setFixing(undefined)} />}
    </Section>
  );
}

function Listed({ name, type, required, description }: ArgumentView) {
  return (
    <div className="min-w-0 flex-1">
      <p className="wrap-anywhere">
        <code className="mr-2 font-medium">{name}</code>
        <span className="text-muted">{type}</span>
        {required && <span className="ml-2 text-warn">required</span>}
      </p>
      {description && (
        <p title={description} className="truncate text-muted">
          <Prose text={description} />
        </p>
      )}
    </div>
  );
}

function Fixed({ name, value, scope, isUndeclared }: FixedView) {
  return (
    <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
      <code className="wrap-anywhere line-clamp-4">
        <span className="font-medium">{name}</span> = {JSON.stringify(value)}
      </code>
      {isUndeclared ? (
        <Badge tone="warn">sent, but not declared</Badge>
      ) : (
        <Badge tone="accent">fixed for {SCOPES[scope].toLowerCase()}</Badge>
      )}
    </p>
  );
}
