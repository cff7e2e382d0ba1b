import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { editOperation } from '../settings/edit-settings.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { CommittedText } from '../ui/committed-text.tsx';
import { Notice } from '../ui/notice.tsx';
import { formatNumber } from '../ui/numbers.ts';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import type { FieldView } from '../worker/result-fields.ts';
import type { ToolDetail } from '../worker/tool-detail.ts';

const HINTS = {
  ticks: 'Tick the fields that the model gets by default. It can still ask for the others.',
  handWritten: 'This expression does more than pick fields. Edit it as text, or clear it to tick fields.',
  noFields: 'The sample response has no fields to tick. A JMESPath can still trim the real one.',
};

function report(edit: Promise<string | undefined>): void {
  edit.then((problem) => problem && showError(problem), showError);
}

/** Edits `operations.<id>.select`, by ticks or as text. */
export function FieldPicker({ detail }: { detail: ToolDetail }) {
  const { value: view } = useEngine('resultFields', [detail.key]);
  const { value: tokens } = useEngine('resultTokens', [detail.key]);
  if (!view) return null;
  const { expression, isHandWritten, fields } = view;
  const toggle = (path: string[]) =>
    report(editOperation(detail, async () => ({ select: await engine().toggleField(detail.key, path) })));
  return (
    <Section
      title="Result fields"
      hint={HINTS[fields.length === 0 ? 'noFields' : isHandWritten ? 'handWritten' : 'ticks']}
      actions={
        <>
          {expression && (
            <Button small variant="ghost" onClick={() => report(editOperation(detail, () => ({ select: undefined })))}>
              Clear
            </Button>
          )}
          {tokens && (
            <span
              role="status"
              className="flex"
              aria-label="Tokens of the sample response"
              title="Tokens of the sample response"
            >
              <Badge tone={tokens.after === undefined ? 'neutral' : 'accent'}>
                {tokens.after === undefined
                  ? counted(tokens.before, 'token')
                  : `${formatNumber(tokens.before)} → ${counted(tokens.after, 'token')}`}
              </Badge>
            </span>
          )}
        </>
      }
    >
      {!isHandWritten && fields.length > 0 && (
        <div className="max-h-64 overflow-y-auto rounded-lg border p-1 text-xs">
          <Fields fields={fields} path={[]} onToggle={toggle} />
        </div>
      )}
      <CommittedText
        multiline
        label="Default select"
        placeholder="The whole response. Or write a JMESPath here."
        value={expression ?? ''}
        field={{ kind: 'operation', name: 'select', key: detail.key, entry: detail.entry }}
        className="py-1.5 font-mono text-xs placeholder:font-sans"
      />
      {tokens?.problem && <Notice tone="warn">{tokens.problem}</Notice>}
    </Section>
  );
}

interface Place {
  path: string[];
  onToggle(path: string[]): void;
}

function Fields({ fields, path, onToggle }: Place & { fields: FieldView[] }) {
  // The list in a wrapper is what the person came for.
  const lists = path.length === 0 ? fields.filter(({ isList }) => isList) : [];
  return (
    <ul className={clsx(path.length > 0 && 'ml-3.5 border-l pl-1.5')}>
      {fields.map((field) => (
        <Field
          key={field.name}
          field={field}
          path={[...path, field.name]}
          startsOpen={field.ticked === 'some' || (lists.length === 1 && lists[0] === field)}
          onToggle={onToggle}
        />
      ))}
    </ul>
  );
}

function Field({ field, path, startsOpen, onToggle }: Place & { field: FieldView; startsOpen: boolean }) {
  const { name, isList, ticked, fields } = field;
  const [isOpen, setOpen] = useState(startsOpen);
  const label = path.join('.') || '""';
  return (
    <li>
      <div className="flex min-h-7 rounded-md hover:bg-canvas">
        <label className="flex min-w-0 cursor-pointer items-center gap-2 px-2">
          <input
            type="checkbox"
            aria-label={label}
            checked={ticked === 'all'}
            ref={(box) => {
              if (box) box.indeterminate = ticked === 'some';
            }}
            onChange={() => onToggle(path)}
            className="size-3.5 shrink-0 cursor-[inherit] outline-offset-2"
          />
          <code className="wrap-anywhere">{name || '""'}</code>
        </label>
        {fields.length > 0 && (
          <button
            type="button"
            aria-label={`Fields of ${label}`}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
            className="flex shrink-0 grow cursor-pointer items-center gap-1 text-muted"
          >
            {isList && 'list, '}
            {counted(fields.length, 'field')}
            <ChevronRight aria-hidden size={12} className={clsx(isOpen && 'rotate-90')} />
          </button>
        )}
      </div>
      {isOpen && fields.length > 0 && <Fields fields={fields} path={path} onToggle={onToggle} />}
    </li>
  );
}
