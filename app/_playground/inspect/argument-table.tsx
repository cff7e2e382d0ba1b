import { Lock } from 'lucide-react';
import { type FormEvent, useState } from 'react';
import { parseQuoting } from '../../../lib/call/exact-json.ts';
import type { Json } from '../../../lib/document/json.ts';
import { engine } from '../engine/engine.ts';
import { editOperation, editSettings } from '../settings/edit-settings.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { LongList } from '../ui/long-list.tsx';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import { useTask } from '../ui/use-task.ts';
import type { ArgumentView, FixedView, ToolDetail } from '../worker/tool-detail.ts';

const SCOPES = { tool: 'This tool', all: 'All tools' };

/** Sets a fixed argument, or frees it when the value is undefined. */
function fix(detail: ToolDetail, scope: FixedView['scope'], name: string, value?: Json) {
  const changed = <T,>(fixed: Record<string, T> = {}) =>
    Object.fromEntries([
      ...Object.entries(fixed).filter(([other]) => other !== name),
      ...(value === undefined ? [] : [[name, value]]),
    ]);
  if (scope === 'tool') return editOperation(detail, ({ fixed }) => ({ fixed: changed(fixed) }));
  return editSettings((settings) => engine().checkSettings({ ...settings, fixed: changed(settings.fixed) }));
}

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
          {description}
        </p>
      )}
    </div>
  );
}

function Fixed({ name, value, scope }: FixedView) {
  return (
    <p className="flex min-w-0 flex-1 items-center gap-2">
      <Lock aria-hidden size={12} className="shrink-0 text-accent" />
      <code className="truncate">
        <span className="font-medium">{name}</span> = {JSON.stringify(value)}
      </code>
      <Badge tone="accent">fixed for {SCOPES[scope].toLowerCase()}</Badge>
    </p>
  );
}

function valueFrom(text: string, type: string): Json {
  if (type.includes('string')) return text;
  try {
    return parseQuoting(text) as Json;
  } catch {
    if (type === 'any' || type === 'union') return text;
    throw new Error(`This argument takes a JSON ${type}.`);
  }
}

function FixDialog({ detail, argument, onClose }: { detail: ToolDetail; argument: ArgumentView; onClose(): void }) {
  const [text, setText] = useState('');
  const [scope, setScope] = useState<FixedView['scope']>('tool');
  const { run, error } = useTask();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    run(async () => {
      const problem = await fix(detail, scope, argument.name, valueFrom(text, argument.type));
      if (problem) throw new Error(problem);
      onClose();
    });
  };
  return (
    <Dialog
      title={`Fix ${argument.name}`}
      description="The value is always sent. The model never sees the argument and cannot change it."
      onClose={onClose}
    >
      <form onSubmit={submit} className="space-y-3">
        <TextField
          label="Value"
          required
          hint="It goes into links and exports, so it must not be a secret."
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        {error && <Notice tone="bad">{error}</Notice>}
        <div className="flex items-center justify-between gap-2">
          <Segmented label="Fix it for" options={SCOPES} value={scope} onChange={setScope} />
          <Button type="submit" variant="primary">
            Fix
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
