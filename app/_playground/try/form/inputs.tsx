// The controls that hold one value: text, a choice and a file.

import clsx from 'clsx';
import { type ClipboardEvent, type KeyboardEvent, useEffect, useEffectEvent } from 'react';
import { messageOf } from '../../../../lib/base/errors.ts';
import { printExact } from '../../../../lib/base/exact-json.ts';
import { type Json, valueKey } from '../../../../lib/base/json.ts';
import { asFile, checkUploadSize } from '../../../../lib/call/arguments/file-argument.ts';
import { Button } from '../../ui/button.tsx';
import { CodeBlock } from '../../ui/code-block.tsx';
import { type Entry, entryOf, holds, plainValue, readText, textIn } from './entry.ts';
import { decodedSize } from './file-data.ts';
import type { ScalarControl } from './shape.ts';

/** A browser takes seconds to lay out a text area with a few times this in it. */
const MAX_TEXT_AREA_CHARS = 500_000;

interface InputProps {
  id: string;
  entry: Entry | undefined;
  onChange(entry: Entry | undefined): void;
}

interface ScalarProps extends InputProps {
  name: string;
  control: ScalarControl;
  /** The schema's default, in words. */
  fallback: string | undefined;
  blankLabel?: string;
}

export const labelOf = (value: unknown) => (typeof value === 'string' && value !== '' ? value : printExact(value));

function Options({ control: { values, labels } }: { control: ScalarControl }) {
  return values.map((value, index) => (
    <option key={valueKey(value)} value={index}>
      {labels.has(value) ? `${labelOf(value)} (${labels.get(value)})` : labelOf(value)}
    </option>
  ));
}

/** Enter sends, as in any form. Clicking the button, unlike `requestSubmit`, does nothing while it is disabled. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>) {
  if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.querySelector<HTMLButtonElement>('[type=submit]')?.click();
}

/** A line copied from a terminal or a spreadsheet ends in a line break that nobody means to send. */
function pasteLine(event: ClipboardEvent) {
  const [, line] = /^(.*)\r?\n$/.exec(event.clipboardData.getData('text')) ?? [];
  if (line === undefined) return;
  event.preventDefault();
  // Nothing else inserts text and keeps the undo history.
  document.execCommand('insertText', false, line);
}

/** Always a text area, since an `input` turns pasted line breaks into spaces. In a document, Enter starts a line. */
export function TextInput({
  id,
  name,
  entry,
  control,
  fallback,
  isDocument,
  hasLabel,
  onChange,
}: ScalarProps & { isDocument: boolean; hasLabel: boolean }) {
  const text = textIn(entry, control);
  const problem = entry?.kind === 'text' ? readText(text, control).problem?.text : undefined;
  const hint = fallback ? `Default: ${fallback}` : hasLabel ? undefined : `Value (${control.title})`;
  function pasteDocument(event: ClipboardEvent<HTMLTextAreaElement>) {
    const pasted = event.clipboardData.getData('text').replace(/\r\n?/g, '\n');
    if (pasted.length <= MAX_TEXT_AREA_CHARS) return;
    event.preventDefault();
    const { selectionStart, selectionEnd } = event.currentTarget;
    onChange({ kind: 'text', text: text.slice(0, selectionStart) + pasted + text.slice(selectionEnd) });
  }
  if (isDocument && text.length > MAX_TEXT_AREA_CHARS && !problem) {
    const clear = (
      <Button small variant="ghost" onClick={() => onChange({ kind: 'text', text: '' })}>
        Clear
      </Button>
    );
    return <CodeBlock label="Too long to edit here" code={text} actions={clear} />;
  }
  return (
    <>
      <div className="flex items-start gap-1">
        <textarea
          id={id}
          rows={Math.max(isDocument ? 3 : 1, Math.min(text.split('\n').length, 12))}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          aria-invalid={problem !== undefined}
          aria-describedby={problem && `${id}-problem`}
          placeholder={holds(entry, null) ? 'Sent as null' : holds(entry, '') ? 'Sent as empty text' : hint}
          value={text}
          onChange={({ target }) => onChange({ kind: 'text', text: target.value })}
          onKeyDown={isDocument ? undefined : submitOnEnter}
          onPaste={isDocument ? pasteDocument : pasteLine}
          className={clsx(
            'control field-sizing-content block max-h-96 resize-none py-1.25',
            isDocument && 'min-h-20 font-mono text-xs',
          )}
        />
        {control.values.some((value) => value !== '') && (
          <select
            aria-label={`Listed values of ${name}`}
            value=""
            onChange={({ target }) => onChange({ kind: 'value', value: control.values[Number(target.value)] })}
            className="control w-24 shrink-0"
          >
            <option value="" hidden>
              Choose
            </option>
            <Options control={control} />
          </select>
        )}
      </div>
      {problem && (
        <p id={`${id}-problem`} className="text-2xs text-bad">
          {problem}
        </p>
      )}
    </>
  );
}

/** A box could not tell "false" from "not sent", so a boolean is a choice too. */
export function ChoiceInput({ id, entry, control, fallback, blankLabel, onChange }: ScalarProps) {
  const value = entry?.kind === 'text' ? readText(entry.text, control).value : plainValue(entry);
  const index = control.values.indexOf(value as Json);
  return (
    <select
      id={id}
      value={value === undefined ? '' : index}
      onChange={({ target }) =>
        onChange(
          target.value ? { kind: 'value', value: control.values[Number(target.value)] } : { kind: 'text', text: '' },
        )
      }
      className="control"
    >
      <option value="">{blankLabel ?? (fallback ? `Not sent (default: ${fallback})` : 'Not sent')}</option>
      {/* A null, or what the JSON view gave, need not be among the choices. */}
      {value !== undefined && index === -1 && <option value={-1}>{labelOf(value)}</option>}
      <Options control={control} />
    </select>
  );
}

async function fileArgument(file: File) {
  checkUploadSize(file.size);
  const base64 = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(new Error(`${file.name} could not be read. Choose it again.`));
    reader.readAsDataURL(file);
  });
  return { base64, filename: file.name, ...(file.type && { contentType: file.type }) };
}

function fileLabel(entry: Entry | undefined): string {
  if (entry?.kind === 'file') return entry.file?.name ?? 'None yet';
  const file = asFile(plainValue(entry));
  if (!file) return holds(entry, null) ? 'Sent as null' : 'None yet';
  const detail = file.source === 'base64' ? decodedSize(file.content) : JSON.stringify(file.content.slice(0, 80));
  return [file.filename, detail].filter(Boolean).join(' · ');
}

/** A chosen file takes the old one's place at once, and holds up sending until it is read. */
export function FileInput({ id, entry, onChange }: InputProps) {
  const { file, problem } = entry?.kind === 'file' ? entry : {};
  const finish = useEffectEvent(onChange);
  useEffect(() => {
    if (!file || problem) return;
    let isCurrent = true;
    fileArgument(file)
      .then(entryOf, (error): Entry => ({ kind: 'file', file, problem: messageOf(error) }))
      .then((read) => isCurrent && finish(read));
    return () => {
      isCurrent = false;
    };
  }, [file, problem]);
  return (
    <>
      <div className="control relative flex items-center gap-2 text-xs outline-accent has-focus-visible:outline-2">
        <span className="link shrink-0">Choose a file</span>
        <span className="truncate text-muted">{fileLabel(entry)}</span>
        <input
          id={id}
          type="file"
          title=""
          onChange={({ target }) => {
            const [chosen] = target.files ?? [];
            if (chosen) onChange({ kind: 'file', file: chosen });
            // A browser reports no change when the same path is chosen again.
            target.value = '';
          }}
          className="absolute inset-0 size-full cursor-pointer opacity-0"
        />
      </div>
      {problem && <p className="wrap-anywhere text-2xs text-bad">{problem}</p>}
    </>
  );
}
