import { useMemo, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { holdsExact, needsExact, parseExact, parseQuoting, printExact } from '../../../lib/base/exact-json.ts';
import { isObject, type JsonObject, objectOf, own } from '../../../lib/base/json.ts';
import { typesOf } from '../../../lib/schema/types.ts';
import { Boundary } from '../shell/boundary.tsx';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Section } from '../ui/section.tsx';
import type { Callable } from '../worker/tool-detail.ts';
import { SchemaForm } from './form/schema-form.tsx';

/** A text area would be slow with a file's base64 in it. */
const MAX_EDITABLE_CHARS = 100_000;

interface ArgumentsEditorProps {
  callable: Callable;
  value: JsonObject;
  /** `sent` is the value in the form that keeps the typed numbers exact, when the JSON view was edited. */
  onChange(value: JsonObject, sent?: JsonObject): void;
  /** Called with whether the JSON view holds text that could not be applied. */
  onBroken(isBroken: boolean): void;
}

/** A message cannot carry a number that a double does not hold, so an object or list with one goes as JSON text. */
function asSent(text: string, quoted: JsonObject, properties: JsonObject): JsonObject {
  const entries = Object.entries(objectOf(parseExact(text))).map(([name, value]) => {
    const types = typesOf(objectOf(own(properties, name)));
    const readsText = types.length > 0 && !types.includes('string');
    return [name, readsText && holdsExact(value) ? printExact(value) : own(quoted, name)];
  });
  return Object.fromEntries(entries);
}

/** A form and the JSON that it makes, side by side. Either can be edited. */
export function ArgumentsEditor({
  callable: { schema, sample, least },
  value,
  onChange,
  onBroken,
}: ArgumentsEditorProps) {
  const [lastTyped, setTyped] = useState<{ text: string; parsed?: JsonObject; problem?: string }>();
  // The arguments can also change from outside, and then the text no longer stands for them.
  const typed = lastTyped?.parsed && lastTyped.parsed !== value ? undefined : lastTyped;
  const json = useMemo(() => JSON.stringify(value, null, 2), [value]);

  function setText(next: typeof typed) {
    setTyped(next);
    onBroken(next?.problem !== undefined);
  }

  function onType(text: string) {
    try {
      const parsed = parseQuoting(text, needsExact);
      if (!isObject(parsed)) throw new Error('The arguments are one JSON object.');
      setText({ text, parsed });
      onChange(parsed, asSent(text, parsed, objectOf(schema.properties)));
    } catch (error) {
      setText({ text, problem: messageOf(error) });
    }
  }

  if (Object.keys(objectOf(schema.properties)).length === 0 && schema.additionalProperties !== true)
    return <Section title="Arguments" hint="This tool takes none." />;
  const replace = (changed: JsonObject) => {
    setText(undefined);
    onChange(changed);
  };
  return (
    <Section
      title="Arguments"
      actions={
        <span className="flex">
          <Button small variant="ghost" onClick={() => replace(sample)}>
            Fill from the sample
          </Button>
          <Button small variant="ghost" onClick={() => replace(least)}>
            Reset
          </Button>
        </span>
      }
    >
      <div className="grid items-start gap-4 @xl:grid-cols-[minmax(0,4fr)_minmax(0,3fr)]">
        <Boundary advice="Edit the arguments as JSON instead.">
          <SchemaForm schema={schema} value={value} onChange={replace} />
        </Boundary>
        <div className="min-w-0 space-y-1 @xl:sticky @xl:top-4">
          {json.length > MAX_EDITABLE_CHARS ? (
            <CodeBlock label="Arguments as JSON" code={json} />
          ) : (
            <textarea
              aria-label="Arguments as JSON"
              aria-invalid={typed?.problem !== undefined}
              spellCheck={false}
              value={typed?.text ?? json}
              onChange={(event) => onType(event.target.value)}
              className="control field-sizing-content block max-h-[60vh] min-h-24 resize-none bg-canvas py-2 font-mono text-xs"
            />
          )}
          <p role="status" className={typed?.problem ? 'text-bad text-xs' : 'text-2xs text-muted'}>
            {typed?.problem ?? 'Exactly this is sent. Empty fields are left out.'}
          </p>
        </div>
      </div>
    </Section>
  );
}
