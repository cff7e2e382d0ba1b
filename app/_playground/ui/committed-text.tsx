import clsx from 'clsx';
import { type KeyboardEvent, useId, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';

interface CommittedTextProps {
  value: string;
  /** Resolves to an error message, which keeps the typed text in place, or to undefined on success. */
  onCommit(text: string): Promise<string | undefined>;
  multiline?: boolean;
  id?: string;
  label?: string;
  placeholder?: string;
  className?: string;
}

/** A text field that commits on Enter or blur, so that one edit is one step of undo. Escape cancels the edit. */
export function CommittedText({ value, onCommit, multiline, label, className, ...props }: CommittedTextProps) {
  const [edit, setEdit] = useState<{ of: string; text: string; problem?: string }>();
  const problemId = useId();
  // The typed text is dropped once the value changes, by this commit or by an undo.
  if (edit && edit.of !== value) setEdit(undefined);

  async function commit() {
    if (!edit || edit.text === value) return setEdit(undefined);
    const problem = await onCommit(edit.text).catch(messageOf);
    setEdit((latest) => (latest !== edit ? latest : problem ? { ...edit, problem } : undefined));
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') setEdit(undefined);
    if (event.key !== 'Enter' || event.nativeEvent.isComposing || (multiline && !event.metaKey && !event.ctrlKey))
      return;
    event.preventDefault();
    void commit();
  }

  const Tag = multiline ? 'textarea' : 'input';
  return (
    <div className="min-w-0 flex-1">
      <Tag
        {...props}
        aria-label={label}
        aria-invalid={edit?.problem !== undefined}
        aria-describedby={edit?.problem ? problemId : undefined}
        spellCheck={false}
        autoComplete="off"
        value={edit?.text ?? value}
        onChange={({ target }) => setEdit({ of: value, text: target.value })}
        onBlur={commit}
        onKeyDown={onKeyDown}
        className={clsx('control block', multiline && 'field-sizing-content max-h-60 resize-none', className)}
      />
      {edit?.problem && (
        <p id={problemId} role="alert" className="wrap-anywhere mt-1 whitespace-pre-line text-bad text-xs">
          {edit.problem}
        </p>
      )}
    </div>
  );
}
