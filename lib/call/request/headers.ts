import { own, put } from '../../base/json.ts';
import { isHeaderName, isReservedHeader } from '../../settings/reserved-headers.ts';
import { Refusal } from '../outcome.ts';

/** Sets a header, or adds to the cookies. `source` names the value in a refusal, which never repeats it. */
export function setHeader(headers: Record<string, string>, name: string, value: string, source: string): void {
  if (!isHeaderName(name) || isReservedHeader(name)) {
    throw new Refusal(`${source}: the header ${JSON.stringify(name)} cannot be set.`);
  }
  if (/[^\t\x20-\x7e\x80-\uffff]/.test(value)) {
    throw new Refusal(`${source}: a header value may not hold a line break or another control character.`);
  }
  const key = name.toLowerCase();
  const cookies = key === 'cookie' ? own(headers, key) : undefined;
  put(headers, key, cookies ? `${cookies}; ${value}` : value);
}

/** Adds a cookie whose value is encoded already, or must go as it is. */
export function setCookie(headers: Record<string, string>, name: string, value: string, source: string): void {
  if (/[;=\s]/.test(name) || value.includes(';')) throw new Refusal(`${source}: a cookie may not hold \`;\`.`);
  setHeader(headers, 'cookie', `${name}=${value}`, source);
}
