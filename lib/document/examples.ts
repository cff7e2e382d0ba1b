import type { Document } from './document.ts';
import { type Json, type JsonObject, objectOf } from './json.ts';
import { dereference } from './pointer.ts';

/** The examples of a Parameter or Media Type Object. */
export function examplesOf(holder: JsonObject, document: Document): Json[] {
  const named = Object.values(objectOf(holder.examples)).slice(0, 5);
  const values = named
    .map((example) => dereference(document, example)?.value)
    .map((one) => one?.dataValue ?? one?.value);
  return [holder.example, ...values].filter((example) => example !== undefined);
}
