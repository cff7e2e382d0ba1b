import { type Schema, Validator } from '@cfworker/json-schema';
// The package's index imports its test registry, and with it Ajv, which needs `eval`.
import Form from '@rjsf/core/lib/components/Form.js';
import type { RJSFSchema, ValidatorType } from '@rjsf/utils';
import { useId, useMemo } from 'react';
import type { JsonObject } from '../../../../lib/base/json.ts';
import { FIELDS } from './fields.tsx';
import { TEMPLATES, WIDGETS } from './templates.tsx';

/** The form only needs to know which branch of a union a value is. The server validates, as it would for a model. */
const validator: ValidatorType = {
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
  isValid(schema, value, root) {
    // The validator writes into its schema, and refuses `undefined` anywhere in a value.
    const own: Schema = JSON.parse(JSON.stringify({ ...schema, $defs: root.$defs }));
    return value !== undefined && new Validator(own, '2020-12').validate(JSON.parse(JSON.stringify(value))).valid;
  },
};

/** What the person has not touched is not sent, so nothing may be filled in for them. */
const NO_DEFAULTS = {
  emptyObjectFields: 'skipDefaults',
  arrayMinItems: { populate: 'never' },
  constAsDefaults: 'never',
} as const;
const UI = { 'ui:globalOptions': { orderable: false }, 'ui:submitButtonOptions': { norender: true } };

export function SchemaForm({
  schema,
  value,
  onChange,
}: {
  schema: JsonObject;
  value: JsonObject;
  onChange(value: JsonObject): void;
}) {
  const id = useId();
  const text = JSON.stringify(schema);
  const stable = useMemo((): RJSFSchema => JSON.parse(text), [text]);
  return (
    <Form
      tagName="div"
      idPrefix={id}
      schema={stable}
      uiSchema={UI}
      formData={value}
      validator={validator}
      fields={FIELDS}
      templates={TEMPLATES}
      widgets={WIDGETS}
      experimental_defaultFormStateBehavior={NO_DEFAULTS}
      onChange={({ formData }) => onChange(formData ?? {})}
      className="min-w-0"
    />
  );
}
