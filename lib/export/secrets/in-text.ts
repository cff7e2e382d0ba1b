/** Takes credentials out of a document's text, and leaves its comments, numbers and layout as they are. */
import { isAlias, isCollection, isScalar, parseDocument } from 'yaml';
import { objectOf } from '../../base/json.ts';
import { MAX_TOLERANT_LENGTH } from '../../document/limits.ts';
import { type Removed, withoutDocumentSecrets, withoutUrlSecrets } from './in-document.ts';

/** A URL from its `//`, without the punctuation that ends a list or an object. */
const URL_TEXT = /\/\/[^\s"'<>]+(?<![,\]}])/g;

export function withoutSecretsInUrls(text: string, removed: Removed): string {
  return text.replace(URL_TEXT, (url) => withoutUrlSecrets(url, removed));
}

/** The `yaml` library reads JSON too, knows where each value ends, and reads on after most errors. */
function withCleanValues(text: string, removed: Removed): string {
  const tree = parseDocument(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false, logLevel: 'silent' });
  const edits = new Map<number, { end: number; value: unknown }>();
  function compare(written: unknown, before: unknown, after: unknown): void {
    if (before === after) return;
    const node = isAlias(written) ? written.resolve(tree) : written;
    if (isScalar(node) && node.range) edits.set(node.range[0], { end: node.range[1], value: after });
    if (!isCollection(node)) return;
    const cleaned = new Map(Object.entries(after ?? {}));
    for (const [key, value] of Object.entries(before ?? {})) compare(node.get(key, true), value, cleaned.get(key));
  }
  try {
    const value = objectOf(tree.toJS());
    compare(tree.contents, value, withoutDocumentSecrets(value, removed));
  } catch {
    // An alias leads nowhere, or to itself or too much.
    return text;
  }
  let [result, copied] = ['', 0];
  for (const [start, { end, value }] of [...edits].sort(([a], [b]) => a - b)) {
    result += text.slice(copied, start) + JSON.stringify(value);
    // A block of text ends with its line break, which must stay.
    copied = start + text.slice(start, end).trimEnd().length;
  }
  return result + text.slice(copied);
}

/** In a broken document a server cannot be told from an example, so every URL is cleaned. */
export function withoutTextSecrets(text: string, removed: Removed, isBroken: boolean): string {
  const cleaned = text.length > MAX_TOLERANT_LENGTH ? text : withCleanValues(text, removed);
  return isBroken ? withoutSecretsInUrls(cleaned, removed) : cleaned;
}
