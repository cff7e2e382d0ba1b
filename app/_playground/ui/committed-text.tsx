import clsx from 'clsx';
import { type KeyboardEvent, useEffect, useId, useRef } from 'react';
import { usePlayground } from '../state/store.ts';
import { type Field, submitted, takenBack, typedIn, typing } from '../state/typed.ts';
import { inPageWords } from './page-wording.ts';

interface CommittedTextProps {
  field: Field;
  /** What the settings say now. */
  value: string;
  multiline?: boolean;
  /** One line of text that wraps when it is long. Enter still commits it. */
  wraps?: boolean;
  id?: string;
  label?: string;
  placeholder?: string;
  className?: string;
}

const { setState } = usePlayground;
const submit = (again?: Field) => setState((state) => submitted(state, again));

/** A text field that commits on Enter or blur, so that one edit is one step of undo. Escape takes the edit back. */
export function CommittedText({ field, value, multiline, wraps, label, className, ...props }: CommittedTextProps) {
  const typed = usePlayground((state) => typedIn(state, field));
  const isSought = usePlayground((state) => typed !== undefined && state.sought === typed.field);
  const problemId = useId();
  const input = useRef<HTMLInputElement & HTMLTextAreaElement>(null);

  useEffect(() => {
    if (!isSought) return;
    input.current?.focus();
    input.current?.scrollIntoView({ block: 'center' });
    setState({ sought: undefined });
  }, [isSought]);

  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === 'Escape') setState((state) => takenBack(state, field));
    if (event.key !== 'Enter' || (multiline && !event.metaKey && !event.ctrlKey)) return;
    event.preventDefault();
    submit(field);
  }

  function onChange(text: string) {
    const isUndone = text === value && typed?.status !== 'applied';
    setState((state) => (isUndone ? takenBack(state, field) : typing(state, field, text)));
  }

  const Tag = multiline || wraps ? 'textarea' : 'input';
  return (
    <div className="min-w-0 flex-1">
      <Tag
        {...props}
        ref={input}
        aria-label={label}
        aria-invalid={typed?.problem !== undefined}
        aria-describedby={typed?.problem ? problemId : undefined}
        spellCheck={false}
        autoComplete="off"
        value={typed?.text ?? value}
        onChange={({ target }) => onChange(wraps ? target.value.replaceAll('\n', '') : target.value)}
        onBlur={() => submit()}
        onKeyDown={onKeyDown}
        className={clsx('control block', Tag === 'textarea' && 'field-sizing-content max-h-60 resize-none', className)}
      />
      {typed?.problem && (
        <p id={problemId} role="alert" className="wrap-anywhere mt-1 whitespace-pre-line text-bad text-xs">
          {inPageWords(typed.problem)}
        </p>
      )}
    </div>
  );
}
