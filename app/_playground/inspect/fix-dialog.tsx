import { type FormEvent, useState } from 'react';
import type { Json } from '../../../lib/base/json.ts';
import { ADDED_PREFIX } from '../../../lib/mapping/restrictions/pinned-arguments.ts';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import ValueEditor from '../try/form/value-editor.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { Notice } from '../ui/notice.tsx';
import { Pending } from '../ui/pending.tsx';
import { useTask } from '../ui/use-task.ts';
import type { ArgumentView, FixedView, ToolDetail } from '../worker/tool-detail.ts';
import { fix, SCOPES } from './fixing.ts';

const UNDECLARED = { schema: { type: 'string' } };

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
  const [edited, setEdited] = useState<{ value?: Json; problem?: string }>({ value: suggested?.value });
  const [scope, setScope] = useState<FixedView['scope']>('tool');
  const [objection, setObjection] = useState<{ to: string; text: string }>();
  const declared = useEngine('argumentSchema', argument && [detail.key, argument.name], { once: true });
  const { run, error } = useTask();
  const control = argument ? declared.value : UNDECLARED;
  const entry = argument?.name ?? ADDED_PREFIX + name.trim();
  const attempt = JSON.stringify([entry, edited, scope]);

  const save = ({ isChecked }: { isChecked: boolean }) =>
    run(async () => {
      const { value, problem: typo } = edited;
      if (typo || value === undefined) throw new Error(typo ?? 'Give the value that is always sent.');
      const objections = isChecked ? await engine().tryFixedValue(detail.key, entry, value, scope === 'all') : [];
      if (objections.length > 0) return setObjection({ to: attempt, text: objections.join('\n') });
      const problem = await fix(detail, scope, entry, value);
      if (problem) throw new Error(problem);
      onFixed?.(name.trim());
      onClose();
    });
  const submit = (event: FormEvent) => {
    event.preventDefault();
    save({ isChecked: true });
  };
  const anyway = (
    <Button small onClick={() => save({ isChecked: false })}>
      The document is wrong: fix it anyway
    </Button>
  );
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
        {control ? (
          <ValueEditor label="Value" {...control} initial={suggested?.value} onChange={setEdited} />
        ) : (
          <Pending error={declared.error} />
        )}
        <p className="text-muted text-xs">It goes into links and exports, so it must not be a secret.</p>
        {objection?.to === attempt && (
          <Notice tone="bad" actions={anyway}>
            {objection.text}
          </Notice>
        )}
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
