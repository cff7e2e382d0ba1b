import { type Json, type JsonObject, objectOf } from '../base/json.ts';
import { dereference } from '../base/pointer.ts';
import type { Document } from './document.ts';

/** The examples of a Parameter or Media Type Object. */
export function examplesOf(holder: JsonObject, document: Document): Json[] {
  const named = Object.values(objectOf(holder.examples)).slice(0, 5);
  const values = named
    .map((example) => dereference(document, example)?.value)
    .map((one) => one?.dataValue ?? one?.value);
  return [holder.example, ...values].filter((example) => example !== undefined);
}
