import {
  ADDITIONAL_PROPERTY_FLAG,
  type ArrayFieldItemTemplateProps,
  type ArrayFieldTemplateProps,
  canExpand,
  type FieldTemplateProps,
  getSchemaType,
  type MultiSchemaFieldTemplateProps,
  type ObjectFieldTemplateProps,
  type RJSFSchema,
  type WidgetProps,
} from '@rjsf/utils';
import { Plus, X } from 'lucide-react';
import { createContext, useContext } from 'react';
import type { JsonObject } from '../../../../lib/base/json.ts';
import { isFileSchema } from '../../../../lib/schema/files.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';

/** The field being rendered. A union's chosen branch is a second field with the same id, and needs no second label. */
export const OpenedContext = createContext<{ id?: string; name?: string; isBranch?: boolean; close?(): void }>({});

export function nameAt(path: (string | number)[]): string {
  const last = path.at(-1) ?? 'arguments';
  return typeof last === 'number' ? `item ${last + 1}` : last;
}

function kindOf(schema: RJSFSchema): string {
  if (isFileSchema(schema as JsonObject)) return 'file';
  return schema.oneOf || schema.anyOf ? 'one of' : String(getSchemaType(schema) ?? 'any');
}

export function FieldLabel({
  name,
  schema,
  required,
  htmlFor,
}: {
  name: string;
  schema: RJSFSchema;
  required?: boolean;
  htmlFor?: string;
}) {
  return (
    <p className="wrap-anywhere min-w-0 text-xs">
      <label htmlFor={htmlFor} className="mr-1.5 font-medium font-mono">
        {name}
      </label>
      <span className="text-2xs text-muted">{kindOf(schema)}</span>
      {required && <span className="ml-1.5 text-2xs text-warn">required</span>}
    </p>
  );
}

function FieldTemplate({
  id,
  schema,
  required,
  rawDescription,
  fieldPathId,
  onKeyRenameBlur,
  onRemoveProperty,
  children,
}: FieldTemplateProps) {
  const { isBranch, close } = useContext(OpenedContext);
  const last = fieldPathId.path.at(-1);
  if (last === undefined || isBranch) return children;
  const name = nameAt(fieldPathId.path);
  const isFreeKey = ADDITIONAL_PROPERTY_FLAG in schema;
  const remove = isFreeKey ? onRemoveProperty : close;
  return (
    <div className="min-w-0 flex-1 space-y-1">
      <div className="flex items-center justify-between gap-2">
        {isFreeKey ? (
          <>
            <input
              key={name}
              aria-label="Key"
              defaultValue={name}
              onBlur={onKeyRenameBlur}
              className="control font-mono text-xs"
            />
            <label htmlFor={id} className="sr-only">
              {name}
            </label>
          </>
        ) : (
          <FieldLabel name={name} schema={schema} required={required && typeof last === 'string'} htmlFor={id} />
        )}
        {remove && <IconButton label={`Remove ${name}`} icon={X} onClick={remove} />}
      </div>
      {rawDescription && (
        <p title={rawDescription} className="wrap-anywhere line-clamp-2 text-2xs text-muted">
          <Prose text={rawDescription} />
        </p>
      )}
      {children}
    </div>
  );
}

const NESTED = 'space-y-2.5 border-l pt-0.5 pl-3';

function ObjectFieldTemplate({
  properties,
  schema,
  uiSchema,
  formData,
  fieldPathId,
  onAddProperty,
}: ObjectFieldTemplateProps) {
  const isFreeForm = canExpand(schema, uiSchema, formData);
  if (properties.length === 0 && !isFreeForm) return null;
  return (
    <div className={fieldPathId.path.length > 0 ? NESTED : 'space-y-3'}>
      {properties.map(({ content }) => content)}
      {isFreeForm && (
        <Button small icon={Plus} onClick={onAddProperty}>
          Add a key
        </Button>
      )}
    </div>
  );
}

function ArrayFieldTemplate({ items, canAdd, fieldPathId, onAddClick }: ArrayFieldTemplateProps) {
  return (
    <div className={NESTED}>
      {items}
      {canAdd && (
        <Button small icon={Plus} aria-label={`Add an item to ${nameAt(fieldPathId.path)}`} onClick={onAddClick}>
          Add an item
        </Button>
      )}
    </div>
  );
}

function ArrayFieldItemTemplate({ children, index, buttonsProps }: ArrayFieldItemTemplateProps) {
  return (
    <div className="relative">
      {children}
      <IconButton
        label={`Remove item ${index + 1}`}
        icon={X}
        onClick={buttonsProps.onRemoveItem}
        className="absolute -top-1.5 right-0"
      />
    </div>
  );
}

function MultiSchemaFieldTemplate({ selector, optionSchemaField }: MultiSchemaFieldTemplateProps) {
  return (
    <div className="space-y-2">
      {selector}
      {optionSchemaField}
    </div>
  );
}

function BaseInputTemplate({ id, name, value, schema, onChange }: WidgetProps) {
  const isCode = name === 'code';
  const Tag = isCode || String(value).includes('\n') ? 'textarea' : 'input';
  return (
    <Tag
      id={id}
      autoComplete="off"
      spellCheck={false}
      readOnly={schema.const !== undefined}
      placeholder={schema.default === undefined ? undefined : String(schema.default)}
      value={value ?? ''}
      onChange={({ target }) => onChange(target.value === '' ? undefined : target.value)}
      className={
        Tag === 'input' ? 'control' : 'control field-sizing-content block max-h-96 resize-none font-mono text-xs'
      }
    />
  );
}

/** Enums, booleans and a union's branches. A box could not tell "false" from "not sent", so a boolean is a choice too. */
function SelectWidget({ id, value, multiple, schema, options, onChange }: WidgetProps) {
  const { name } = useContext(OpenedContext);
  const choices = options.enumOptions ?? [];
  const isBranchChoice = /__(one|any)of_select$/.test(id);
  const indexOf = (chosen: unknown) =>
    String(choices.findIndex((choice) => JSON.stringify(choice.value) === JSON.stringify(chosen)));
  const valueAt = (option: HTMLOptionElement) => choices[Number(option.value)]?.value;
  return (
    <select
      id={id}
      multiple={multiple}
      aria-label={isBranchChoice ? `Kind of ${name}` : undefined}
      value={multiple ? [value ?? []].flat().map(indexOf) : indexOf(value)}
      onChange={({ target }) => {
        const values = [...target.selectedOptions].map(valueAt);
        onChange(multiple ? values : values[0]);
      }}
      className="control"
    >
      {!multiple && !isBranchChoice && (
        <option value="-1">
          {schema.default === undefined ? 'Not sent' : `Not sent (default: ${schema.default})`}
        </option>
      )}
      {choices.map((choice, index) => (
        <option key={JSON.stringify(choice.value)} value={index}>
          {schema.type === 'boolean' ? String(choice.value) : choice.label}
        </option>
      ))}
    </select>
  );
}

export const TEMPLATES = {
  FieldTemplate,
  ObjectFieldTemplate,
  ArrayFieldTemplate,
  ArrayFieldItemTemplate,
  MultiSchemaFieldTemplate,
  BaseInputTemplate,
};
export const WIDGETS = { SelectWidget, CheckboxWidget: SelectWidget };
