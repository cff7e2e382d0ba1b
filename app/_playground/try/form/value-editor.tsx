import { useMemo, useState } from 'react';
import type { Json } from '../../../../lib/base/json.ts';
import type { Schema } from '../../../../lib/schema/keywords.ts';
import { problemText, quoted } from './arguments.ts';
import { type Entry, entryOf, read } from './entry.ts';
import { Field } from './field.tsx';
import { shapeOf } from './shape.ts';

interface ValueEditorProps {
  label: string;
  schema: Schema;
  /** The schema that holds `$defs`, if that is another. */
  root?: Schema;
  initial?: Json;
  /** Whether the value goes into a JSON body, and so may be null. */
  inJson?: boolean;
  /** `value` is absent while the control is empty. It must not be used while there is a `problem`. */
  onChange(edited: { value?: Json; problem?: string }): void;
}

/** Edits one value with its schema's own control. A number that no double holds is given as a string of its digits. */
export default function ValueEditor({ label, schema, root, initial, inJson = false, onChange }: ValueEditorProps) {
  const shape = useMemo(() => shapeOf(schema, root), [schema, root]);
  const [entry, setEntry] = useState(() => entryOf(initial));
  function change(changed: Entry | undefined) {
    const reading = read(changed, shape);
    setEntry(changed);
    onChange({ value: quoted(reading.value), problem: problemText(reading) });
  }
  return (
    <Field name={label} shape={shape} entry={entry} inJson={inJson} blankLabel="Choose a value" onChange={change} />
  );
}
