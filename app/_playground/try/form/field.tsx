import { Plus, X } from 'lucide-react';
import { type MouseEvent, type ReactNode, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import { textOf } from '../../../../lib/base/json.ts';
import { counted } from '../../../../lib/base/wording.ts';
import { FILE_HINT } from '../../../../lib/schema/files.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';
import { SENT_AS } from '../../worker/form-schema.ts';
import {
  blankEntry,
  constantOf,
  controlFor,
  type Entry,
  freshEntry,
  holds,
  otherReading,
  plainValue,
  type Row,
} from './entry.ts';
import { ChoiceInput, FileInput, labelOf, TextInput } from './inputs.tsx';
import type { Control, ListControl, ObjectControl, Shape } from './shape.ts';

/** The JSON view can hold more items than the page could lay out at once. */
const ROWS_AT_ONCE = 100;
/** Passes over the toggles and the Remove button in a field's heading, which all have a title. */
const FIRST_CONTROL = 'input, textarea, select, button:not([title])';

interface ValueProps {
  name: string;
  entry: Entry | undefined;
  /** Whether this is within a JSON body. Elsewhere a null is not sent, so it is not offered. */
  inJson: boolean;
  /** What a drop-down says while nothing is chosen, where that does not mean "Not sent". */
  blankLabel?: string;
  onChange(entry: Entry | undefined): void;
}

interface FieldProps extends ValueProps {
  shape: Shape;
  isRequired?: boolean;
  /** Shown in place of the label. */
  keyInput?: ReactNode;
  /** Given for an item or an added key, which goes away as a whole. */
  onRemove?(): void;
}

function typeLabel({ controls }: Shape): string {
  const [{ kind, title }, another] = controls;
  return another ? 'one of' : kind === 'object' ? kind : title;
}

/** One value with its label. An object or a list is one line until it is added, so a recursive schema ends. */
export function Field({ shape, isRequired, keyInput, onRemove, ...props }: FieldProps) {
  const { name, entry } = props;
  const id = useId();
  const { controls, schema } = shape;
  const control = controlFor(entry, shape);
  const branch = controls.indexOf(control);
  const inJson = props.inJson || schema[SENT_AS] === 'json';
  // A union stays on its branch while it is edited, although another may come to suit the value as well.
  const onChange = (changed: Entry | undefined) => props.onChange(changed && { branch, ...changed });
  const isNested = control.kind === 'object' || control.kind === 'list';
  const isFolded = isNested && (!entry || holds(entry, null));
  const canClear = entry && (control.kind === 'file' || (isNested && !isRequired) || branch === -1) && !isFolded;
  const remove = onRemove ?? (canClear ? () => props.onChange(undefined) : undefined);
  const description = textOf(schema.description)?.replace(FILE_HINT, '');
  return (
    <div data-field className="min-w-0 space-y-1">
      <div className="flex min-h-5 items-center gap-1">
        {keyInput}
        <p className={keyInput ? 'sr-only' : 'wrap-anywhere min-w-0 flex-1 text-xs'}>
          <label htmlFor={isNested ? undefined : id} className="mr-1.5 font-medium font-mono">
            {name}
          </label>
          <span className="text-2xs text-muted">{typeLabel(shape)}</span>
          {isRequired && <span className="ml-1.5 text-2xs text-warn">required</span>}
        </p>
        <Readings {...props} {...{ control, onChange }} offersNull={inJson && shape.isNullable} />
        {isFolded && (
          <AddButton unfolds label={`Add ${name}`} onAdd={() => onChange(freshEntry(control))}>
            Add
          </AddButton>
        )}
        {remove && (
          <IconButton
            label={`Remove ${name}`}
            icon={X}
            onClick={(event) => removeKeepingFocus(event, remove)}
            className="-my-1"
          />
        )}
      </div>
      {description && !isFolded && (
        <p title={description} className="wrap-anywhere line-clamp-2 text-2xs text-muted">
          <Prose text={description} />
        </p>
      )}
      {controls.length > 1 && !isFolded && <BranchChoice {...props} controls={controls} branch={branch} />}
      {!isFolded && <Value {...props} {...{ id, shape, control, inJson, onChange }} hasLabel={!keyInput} />}
    </div>
  );
}

/** A removed button would take the focus with it, so the focus goes to the button that adds the thing back. */
function removeKeepingFocus({ currentTarget }: MouseEvent<HTMLElement>, remove: () => void) {
  const field = currentTarget.closest('[data-field]');
  const siblings = field?.parentElement;
  flushSync(remove);
  if (currentTarget.isConnected) return;
  const next = field?.isConnected ? field.querySelector(FIRST_CONTROL) : siblings?.lastElementChild;
  (next as HTMLElement | null)?.focus();
}

/** Toggles for what typing cannot say: null, empty text, and whether `7` is text. */
function Readings({
  name,
  entry,
  control,
  offersNull,
  onChange,
}: ValueProps & { control: Control; offersNull: boolean }) {
  const toggle = (label: string, meaning: string, isPressed: boolean, value: unknown) => (
    <Button
      small
      variant="ghost"
      aria-label={`Send ${name} as ${meaning}`}
      title={`Send ${name} as ${meaning}`}
      aria-pressed={isPressed}
      onClick={() => onChange(value === undefined ? undefined : { kind: 'value', value })}
      className="-mt-1 pointer-fine:min-h-6 border font-mono"
    >
      {label}
    </Button>
  );
  const isText = control.kind === 'scalar' && control.types.length > 0;
  const other = isText ? otherReading(entry, control) : undefined;
  const [isNull, isEmpty] = [holds(entry, null), holds(entry, '')];
  return (
    <>
      {other !== undefined && toggle('text', 'text', typeof other !== 'string', other)}
      {isText &&
        (isEmpty || control.values.includes('')) &&
        toggle('""', 'empty text', isEmpty, isEmpty ? undefined : '')}
      {(isNull || offersNull) && toggle('null', 'null', isNull, isNull ? undefined : null)}
    </>
  );
}

function BranchChoice({
  name,
  entry,
  controls,
  branch,
  onChange,
}: ValueProps & { controls: Control[]; branch: number }) {
  function choose(chosen: number) {
    const control = controls[chosen];
    if (control) onChange({ ...freshEntry(control, entry), branch: chosen });
  }
  return (
    <select
      aria-label={`Kind of ${name}`}
      value={branch}
      onChange={({ target }) => choose(Number(target.value))}
      className="control"
    >
      {branch === -1 && <option value={-1}>As in the JSON</option>}
      {controls.map(({ title }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a branch is known by its place
        <option key={index} value={index}>
          {controls.some((other, at) => at !== index && other.title === title) ? `${title} (${index + 1})` : title}
        </option>
      ))}
    </select>
  );
}

function Value({
  id,
  shape: { schema },
  control,
  hasLabel,
  ...props
}: ValueProps & { id: string; shape: Shape; control: Control; hasLabel: boolean }) {
  if (control.kind === 'file') return <FileInput id={id} {...props} />;
  if (control.kind === 'scalar') {
    const scalar = {
      ...props,
      id,
      control,
      fallback: (schema.default ?? null) === null ? undefined : labelOf(schema.default),
    };
    if (control.types.length === 0) return <ChoiceInput {...scalar} />;
    return <TextInput {...scalar} isDocument={schema[SENT_AS] === 'text'} hasLabel={hasLabel} />;
  }
  return (
    <div className="space-y-2.5 border-l pt-0.5 pl-3">
      {control.kind === 'list' ? <Items {...props} control={control} /> : <Fields {...props} control={control} />}
    </div>
  );
}

/** Adds something, and puts the focus in it: the contents of a folded field, or else the last row. */
function AddButton({
  label,
  unfolds,
  onAdd,
  children,
}: {
  label: string;
  unfolds?: boolean;
  onAdd(): void;
  children: string;
}) {
  function add({ currentTarget: button }: MouseEvent<HTMLElement>) {
    const [field, rows] = [button.closest('[data-field]'), button.parentElement];
    flushSync(onAdd);
    const added = unfolds ? field?.lastElementChild : rows?.querySelector(':scope > div:last-of-type');
    added?.querySelector<HTMLElement>(FIRST_CONTROL)?.focus();
  }
  return (
    <Button small variant={unfolds ? 'ghost' : 'secondary'} icon={Plus} aria-label={label} onClick={add}>
      {children}
    </Button>
  );
}

/** The last rows of a list or a map, which is where new ones go. */
function Rows({ children }: { children: ReactNode[] }) {
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  return (
    <>
      {children.length > limit && (
        <Button small variant="ghost" onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
          Show earlier ({counted(children.length - limit, 'row')})
        </Button>
      )}
      {children.slice(-limit)}
    </>
  );
}

function Items({ name, entry, control, inJson, onChange }: ValueProps & { control: ListControl }) {
  const items = entry?.kind === 'list' ? entry.items : [];
  const set = (changed: typeof items) => onChange({ kind: 'list', items: changed });
  return (
    <>
      <Rows>
        {items.map((item, index) => (
          <Field
            // biome-ignore lint/suspicious/noArrayIndexKey: all that an item shows comes from its entry
            key={index}
            name={(index < control.tupleLength && textOf(control.item(index).schema.title)) || `item ${index + 1}`}
            shape={control.item(index)}
            entry={item}
            inJson={inJson}
            onChange={(changed) => set(items.with(index, changed))}
            onRemove={() => set(items.toSpliced(index, 1))}
          />
        ))}
      </Rows>
      {items.length < control.maxItems && (
        <AddButton
          label={`Add an item to ${name}`}
          onAdd={() => set([...items, blankEntry(control.item(items.length))])}
        >
          Add an item
        </AddButton>
      )}
    </>
  );
}

/** An object's declared fields, and then a row with an editable key for everything else that it holds. */
export function Fields({ name, entry, control, inJson, onChange }: ValueProps & { control: ObjectControl }) {
  const rows = entry?.kind === 'object' ? entry.rows : [];
  const set = (changed: Row[]) => onChange({ kind: 'object', rows: changed });
  const isDeclared = ({ key, isAdded }: Row) => !isAdded && control.names.includes(key);

  const declared = control.names.map((key) => {
    const index = rows.findIndex((row) => row.key === key && isDeclared(row));
    const [shape, isRequired, field] = [control.field(key), control.required.includes(key), rows[index]?.entry];
    const constant = isRequired && control.names.length > 1 ? constantOf(shape.controls) : undefined;
    // A discriminator has one possible value, which is already filled in.
    if (constant !== undefined && constant === plainValue(field)) return null;
    const change = (changed: Entry | undefined) =>
      set(index === -1 ? [...rows, { key, entry: changed }] : rows.with(index, { key, entry: changed }));
    return <Field key={key} name={key} entry={field} onChange={change} {...{ shape, isRequired, inJson }} />;
  });

  const others = rows.flatMap((row, index) => {
    if (isDeclared(row)) return [];
    return (
      <Field
        // biome-ignore lint/suspicious/noArrayIndexKey: a key changes while it is typed
        key={index}
        name={row.key || 'the new key'}
        shape={control.field(row.key)}
        entry={row.entry}
        inJson={inJson}
        onChange={(changed) => set(rows.with(index, { ...row, entry: changed }))}
        onRemove={() => set(rows.toSpliced(index, 1))}
        keyInput={
          <input
            aria-label="Key"
            aria-invalid={
              row.isAdded &&
              rows.some((other) => other !== row && other.key === row.key && plainValue(other.entry) !== undefined)
            }
            placeholder="Key"
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            value={row.key}
            onChange={({ target }) => set(rows.with(index, { ...row, key: target.value, isAdded: true }))}
            className="control font-mono text-xs"
          />
        }
      />
    );
  });

  const add = () => set([...rows, { key: '', entry: blankEntry(control.field('')), isAdded: true }]);
  return (
    <>
      {declared}
      <Rows>{others}</Rows>
      {control.isOpen && (
        <AddButton label={`Add a key to ${name}`} onAdd={add}>
          Add a key
        </AddButton>
      )}
    </>
  );
}
