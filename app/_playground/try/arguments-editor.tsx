import { useMemo } from 'react';
import { objectOf } from '../../../lib/base/json.ts';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Section } from '../ui/section.tsx';
import type { Callable } from '../worker/tool-detail.ts';
import { jsonViewOf, withJsonText } from './form/arguments.ts';
import { controlFor } from './form/entry.ts';
import { Fields } from './form/field.tsx';
import type { useArguments } from './typed-arguments.ts';

/** A text area with more than this in it would slow every keystroke in the form. */
const MAX_EDITABLE_CHARS = 100_000;

interface ArgumentsEditorProps {
  callable: Callable;
  editing: ReturnType<typeof useArguments>;
}

/** A form and the JSON that it makes, side by side. Either can be edited. */
export function ArgumentsEditor({ callable: { sample, least }, editing }: ArgumentsEditorProps) {
  const { typed, shape, args, problem, setTyped, setArgs } = editing;
  const json = useMemo(() => typed.json ?? jsonViewOf(args), [typed.json, args]);
  const control = controlFor(typed.entry, shape);
  const takesNone = Object.keys(objectOf(shape.schema.properties)).length === 0 && !shape.schema.additionalProperties;
  // What was typed for an earlier schema would still be sent, so it stays in view.
  if (control.kind !== 'object' || (takesNone && !typed.json && !problem && Object.keys(args).length === 0))
    return <Section title="Arguments" hint="This tool takes none." />;
  return (
    <Section
      title="Arguments"
      actions={
        <span className="flex">
          <Button small variant="ghost" onClick={() => setArgs(sample)}>
            Fill from the sample
          </Button>
          <Button small variant="ghost" onClick={() => setArgs(least)}>
            Reset
          </Button>
        </span>
      }
    >
      <div className="grid items-start gap-4 @xl:grid-cols-[minmax(0,4fr)_minmax(0,3fr)]">
        <div className="min-w-0 space-y-3">
          <Fields
            name="the arguments"
            control={control}
            entry={typed.entry}
            inJson={false}
            onChange={(entry) => setTyped({ entry })}
          />
        </div>
        <div className="min-w-0 space-y-1 @xl:sticky @xl:top-4">
          {!typed.json && json.text.length > MAX_EDITABLE_CHARS ? (
            <CodeBlock label="Arguments as JSON" code={json.text} />
          ) : (
            <textarea
              aria-label="Arguments as JSON"
              aria-invalid={json.problem !== undefined}
              spellCheck={false}
              value={json.text}
              onChange={({ target }) => setTyped(withJsonText(typed, { ...json, text: target.value }))}
              className="control field-sizing-content block max-h-[60vh] min-h-24 resize-none bg-canvas py-2 font-mono text-xs"
            />
          )}
          <p role="status" className={problem ? 'wrap-anywhere text-bad text-xs' : 'text-2xs text-muted'}>
            {problem ?? 'Exactly this is sent. Empty fields are left out.'}
          </p>
        </div>
      </div>
    </Section>
  );
}
