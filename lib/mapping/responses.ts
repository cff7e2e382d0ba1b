import { type JsonObject, objectOf } from '../base/json.ts';
import { child, dereference, type Located } from '../base/pointer.ts';
import type { Document } from '../document/document.ts';
import type { Operation } from './catalog.ts';

/** The operation's Response Objects whose status key passes the test, in document order. */
export function responsesOf(
  document: Document,
  operation: Operation,
  status = /^2(\d\d|XX)$/i,
): (Located<JsonObject> & { status: string })[] {
  const responses = objectOf(operation.source.responses);
  return Object.keys(responses)
    .filter((key) => status.test(key))
    .map((key) => {
      const pointer = child(`${operation.pointer}/responses`, key);
      return { status: key, ...(dereference(document, responses[key], pointer) ?? { value: {}, pointer }) };
    });
}
