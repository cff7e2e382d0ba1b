import { isObject, own, put } from '../../document/json.ts';
import type { BodyPlan } from '../../mapping/catalog.ts';
import { asFile, FILE_SHAPE } from '../arguments/file-argument.ts';
import { printExact } from '../exact-json.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import { formText } from './form.ts';
import { scalarText } from './styles.ts';

export interface EncodedBody {
  body: string | Uint8Array;
  contentType: string;
}

function holds(value: unknown, path: string[]): boolean {
  const [key, ...rest] = path;
  if (key === undefined) return value !== undefined;
  return isObject(value) && holds(own(value, key), rest);
}

function withField(value: unknown, path: string[], field: unknown): unknown {
  const [key, ...rest] = path;
  if (key === undefined) return field;
  if (value !== undefined && value !== null && !isObject(value)) {
    throw new Refusal(`\`body\`: expected an object around \`${key}\`, which this server sets.`);
  }
  const copy: Record<string, unknown> = { ...value };
  put(copy, key, withField(own(copy, key), rest, field));
  return copy;
}

/** The `body` argument with what the settings fix, or undefined when no body is sent. */
function bodyValue(plan: BodyPlan, argument: unknown): unknown {
  if (plan.fixedValue !== undefined) return plan.fixedValue;
  const given = plan.listed ? argument : undefined;
  const omitted = plan.omittedFields.find((path) => holds(given, path));
  if (omitted) throw new Refusal(`\`body.${omitted.join('.')}\`: this server does not take this field; leave it out.`);
  const value = plan.fixedFields.reduce((body, field) => withField(body, field.path, field.value), given);
  const hasFields = plan.kind !== 'text' && plan.kind !== 'binary';
  return value === undefined && plan.required && hasFields ? {} : value;
}

/** Text is always sent as UTF-8, so no other charset may be claimed. */
function textType(declared: string, forRange: string): string {
  return declared.includes('*') ? forRange : declared.replace(/charset=(?!"?utf-8)[^;]*/i, 'charset=utf-8');
}

async function binaryBody(value: unknown, plan: BodyPlan, readFile: CallContext['readFile']): Promise<EncodedBody> {
  const file = asFile(value);
  if (!file) throw new Refusal(`\`body\`: expected ${FILE_SHAPE}.`);
  const { fileContent } = await import('./file-content.ts');
  const { bytes, contentType } = await fileContent(file, 'body', plan.mediaType, readFile);
  return { body: bytes, contentType };
}

export async function encodeBody(
  plan: BodyPlan,
  argument: unknown,
  readFile: CallContext['readFile'],
): Promise<EncodedBody | undefined> {
  const value = bodyValue(plan, argument);
  if (value === undefined) return undefined;
  switch (plan.kind) {
    case 'json':
      return { body: printExact(value), contentType: textType(plan.mediaType, 'application/json') };
    case 'form':
      return {
        body: formText(value, plan.source),
        contentType: textType(plan.mediaType, 'application/x-www-form-urlencoded'),
      };
    case 'text':
      return { body: scalarText(value), contentType: textType(plan.mediaType, 'text/plain; charset=utf-8') };
    case 'binary':
      return binaryBody(value, plan, readFile);
    case 'multipart':
      return (await import('./multipart.ts')).multipartBody(value, plan, readFile);
  }
}
