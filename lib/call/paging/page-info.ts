// What a response says about its list, in its headers and in the fields around the list.

import { isObject, objectOf } from '../../base/json.ts';
import { normalizedName } from '../../base/text.ts';
import { cachedKeys, LINKS_KEY, MAP_FIELDS, WRAPPER_DEPTH } from '../response/items.ts';

export const TOTAL = /^(total(count|results|items|records|elements|entries|size)?|odatacount)$/;
const MAX_OBJECTS = 500;

/** The headers and the single values around the list, nearest first. `paging.next.after` is known as `nextafter`. */
export function metadataOf(headers: Record<string, string>, body: unknown, items?: unknown[]): Map<string, unknown> {
  const metadata = new Map<string, unknown>();
  for (const [name, value] of Object.entries(headers))
    metadata.set(normalizedName(name.replace(/^x-(ms-)?/, '')), value);
  const holders = isObject(body) ? [{ fields: body, prefix: '', depth: 1 }] : [];
  for (const { fields, prefix, depth } of holders) {
    const keys = cachedKeys(fields).slice(0, MAP_FIELDS);
    // Beside the list, a `total` is the list's own.
    const holdsItems = depth > 1 && keys.some((key) => fields[key] === items);
    for (const key of keys) {
      const name = prefix + normalizedName(key);
      const value = TOTAL.test(name) && isObject(fields[key]) ? fields[key].value : fields[key];
      if (Array.isArray(value) && LINKS_KEY.test(key)) {
        const href = objectOf(value.find((link) => objectOf(link).rel === 'next')).href;
        if (href) metadata.set('nexthref', href);
      } else if (isObject(value)) {
        // What an object with an id says is about that thing, and not about the list.
        const describesList = depth < WRAPPER_DEPTH && holders.length < MAX_OBJECTS && value.id === undefined;
        if (describesList)
          holders.push({ fields: value, prefix: /^next(page)?$/.test(name) ? 'next' : '', depth: depth + 1 });
      } else if (!Array.isArray(value) && (!metadata.has(name) || holdsItems)) metadata.set(name, value);
    }
  }
  return metadata;
}

/** The `next` URL in a Link header (RFC 8288 section 3). */
export function nextLink(header = ''): string | undefined {
  for (const [, target, parameters = ''] of header.matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(parameters) ?? [];
    // Some APIs link past the end of the list, and mark that link as empty.
    if (/;\s*results="?false/.test(parameters)) continue;
    if ((quoted ?? bare ?? '').split(' ').some((name) => /^next$/i.test(name))) return target;
  }
  return undefined;
}
