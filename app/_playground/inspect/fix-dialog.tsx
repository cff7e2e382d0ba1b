import { type FormEvent, useState } from 'react';
import { parseQuoting } from '../../../lib/base/exact-json.ts';
import type { Json } from '../../../lib/base/json.ts';
import { ADDED_PREFIX } from '../../../lib/mapping/restrictions/pinned-arguments.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Notice } from '../ui/notice.tsx';
import { useTask } from '../ui/use-task.ts';
import type { ArgumentView, FixedView, ToolDetail } from '../worker/tool-detail.ts';
import { fix, SCOPES } from './fixing.ts';

function valueFrom(text: string, type: string): Json {
  if (type.includes('string')) return text;
  try {
    return parseQuoting(text) as Json;
  } catch {
    if (type === 'any' || type === 'union') return text;
    throw new Error(`This argument takes a JSON ${type}.`);
  }
}

export default function FixDialog({
  detail,
  argument,
  suggested,
  onFixed,
  onClose,
}: {
  detail: ToolDetail;
  /** Absent for a query parameter that the document lacks. */
  argument?: ArgumentView;
  /** What the fields start with. */
  suggested?: { name: string; value: string };
  onFixed?(name: string): void;
  onClose(): void;
}) {
  const [name, setName] = useState(suggested?.name ?? '');
  const [text, setText] = useState(suggested?.value ?? '');
  const [scope, setScope] = useState<FixedView['scope']>('tool');
  const { run, error } = useTask();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    run(async () => {
      const entry = argument?.name ?? ADDED_PREFIX + name.trim();
      const problem = await fix(detail, scope, entry, valueFrom(text, argument?.type ?? 'string'));
      if (problem) throw new Error(problem);
      onFixed?.(name.trim());
      onClose();
    });
  };
  return (
    <Dialog
      title={argument ? `Fix ${argument.name}` : 'Add a fixed query parameter'}
      description="The value is always sent. The model never sees the argument and cannot change it."
      onClose={onClose}
    >
      <form onSubmit={submit} className="space-y-3">
        {!argument && (
          <TextField label="Name" required value={name} onChange={(event) => setName(event.target.value)} />
        )}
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
