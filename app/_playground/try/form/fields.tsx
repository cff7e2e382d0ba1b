import getDefaultRegistry from '@rjsf/core/lib/getDefaultRegistry.js';
import {
  ADDITIONAL_PROPERTY_FLAG,
  type FieldProps,
  getSchemaType,
  RJSF_REF_CYCLE_KEY,
  type RJSFSchema,
} from '@rjsf/utils';
import { Plus } from 'lucide-react';
import { useContext, useEffect, useState } from 'react';
import { needsExact, parseQuoting } from '../../../../lib/base/exact-json.ts';
import type { JsonObject } from '../../../../lib/base/json.ts';
import { isFileSchema } from '../../../../lib/schema/files.ts';
import { Button } from '../../ui/button.tsx';
import { FileField } from './file-field.tsx';
import { FieldLabel, nameAt, OpenedContext } from './templates.tsx';

const DefaultSchemaField = getDefaultRegistry().fields.SchemaField as React.ComponentType<FieldProps>;

function isUnion(schema: RJSFSchema): boolean {
  return schema.oneOf !== undefined || schema.anyOf !== undefined;
}

/** Names each branch by what it holds, in place of "Option 2". */
function titledBranches(schema: RJSFSchema): RJSFSchema {
  const keyword = schema.anyOf ? 'anyOf' : 'oneOf';
  const branches = schema[keyword]?.map((branch) => {
    if (typeof branch === 'boolean' || branch.title || branch.const !== undefined) return branch;
    const fields = (branch.required ?? Object.keys(branch.properties ?? {})).slice(0, 3).join(', ');
    const title =
      branch.$ref?.split('/').at(-1) ?? (fields ? `{ ${fields} }` : [branch.type ?? 'any'].flat().join(' or '));
    return { ...branch, title };
  });
  return branches ? { [keyword]: branches } : {};
}

/** An optional object, list or union stays one line until it is added, so a recursive schema renders finitely. */
function SchemaField(props: FieldProps) {
  const { formData, fieldPathId, name, required, onChange, registry } = props;
  const [isOpened, setOpened] = useState(false);
  const resolved = registry.schemaUtils.retrieveSchema(
    { ...props.schema, [RJSF_REF_CYCLE_KEY]: false } as RJSFSchema,
    formData,
  );
  const type = getSchemaType(resolved);
  const isNested = type === 'object' || type === 'array' || isUnion(resolved);
  const isProperty =
    fieldPathId.path.length > 0 &&
    typeof fieldPathId.path.at(-1) === 'string' &&
    !(ADDITIONAL_PROPERTY_FLAG in props.schema);
  const isBranch = useContext(OpenedContext).id === fieldPathId.$id;
  const isRecursive = RJSF_REF_CYCLE_KEY in props.schema;
  const isFoldable = isNested && isProperty && !isBranch && (!required || isRecursive);
  const set = (value: unknown) => onChange(value, fieldPathId.path);

  // A union's discriminator has one possible value, which nobody should have to type.
  const missingConstant = required && resolved.const !== undefined && formData === undefined;
  useEffect(() => {
    if (missingConstant) set(resolved.const);
  });

  if (required && resolved.const !== undefined && formData === resolved.const && isProperty) return null;
  if (isFoldable && formData === undefined && !isOpened) {
    const open = () => {
      setOpened(true);
      if (!isUnion(resolved) && !isFileSchema(resolved as JsonObject)) set(type === 'array' ? [] : {});
    };
    return (
      <div className="flex items-center justify-between gap-2">
        <FieldLabel name={name} schema={resolved} required={required} />
        <Button small variant="ghost" icon={Plus} aria-label={`Add ${name}`} onClick={open}>
          Add
        </Button>
      </div>
    );
  }
  const close = () => {
    setOpened(false);
    set(undefined);
  };
  const isAnything = type === undefined && !isUnion(resolved);
  const field = isFileSchema(resolved as JsonObject) ? FileField : isAnything ? JsonField : undefined;
  return (
    <OpenedContext
      value={{ id: fieldPathId.$id, name: nameAt(fieldPathId.path), isBranch, close: isFoldable ? close : undefined }}
    >
      <DefaultSchemaField
        {...props}
        schema={{ ...resolved, ...titledBranches(resolved), ...(isAnything && { $comment: 'any' }) }}
        uiSchema={field ? { 'ui:field': field, 'ui:fieldReplacesAnyOrOneOf': true } : props.uiSchema}
      />
    </OpenedContext>
  );
}

/** Numbers, and values of any type. What is not JSON stays text, and so do integers that JavaScript would round. */
function JsonField({ formData, fieldPathId, schema, onChange }: FieldProps) {
  const [typed, setTyped] = useState<{ text: string; value: unknown }>();
  const written = formData === undefined ? '' : typeof formData === 'string' ? formData : JSON.stringify(formData);
  function onType(text: string) {
    const value = valueFrom(text);
    setTyped({ text, value });
    onChange(value, fieldPathId.path);
  }
  return (
    <input
      id={fieldPathId.$id}
      autoComplete="off"
      spellCheck={false}
      placeholder={schema.default === undefined ? undefined : JSON.stringify(schema.default)}
      value={typed && JSON.stringify(typed.value) === JSON.stringify(formData) ? typed.text : written}
      onChange={(event) => onType(event.target.value)}
      className="control"
    />
  );
}

function valueFrom(text: string): unknown {
  try {
    return text === '' ? undefined : parseQuoting(text, needsExact);
  } catch {
    return text;
  }
}

function NumberField(props: FieldProps) {
  const { StringField } = props.registry.fields;
  return props.schema.enum && StringField ? <StringField {...props} /> : <JsonField {...props} />;
}

export const FIELDS = { SchemaField, NumberField };
