import { isObject, objectOf, textOf } from '../base/json.ts';
import { percentDecoded } from '../base/url.ts';
import { oneLine } from '../base/wording.ts';

/** What a client says of itself. */
export interface ClientTraits {
  name?: string;
  /** The modes of elicitation that it has. */
  form: boolean;
  url: boolean;
}

export function traitsOf(info: unknown, capabilities: unknown): ClientTraits {
  const name = textOf(objectOf(info).name);
  const { elicitation } = objectOf(capabilities);
  if (!isObject(elicitation)) return { name, form: false, url: false };
  // Before there were modes, an empty object meant forms.
  return { name, form: isObject(elicitation.form) || !elicitation.url, url: isObject(elicitation.url) };
}

const UUID_LENGTH = 36;
const MAX_NAME_LENGTH = 64;

/**
 * Before 2026-07-28 a client says these things only in `initialize`. They ride in its session id, which it repeats in
 * each request, so nothing is stored and any replica can read them.
 */
export function newSessionId({ name = '', form, url }: ClientTraits): string {
  const modes = `${form ? 'f' : '-'}${url ? 'u' : '-'}`;
  return `${crypto.randomUUID()}.${modes}${encodeURIComponent(oneLine(name.slice(0, 1000), MAX_NAME_LENGTH))}`;
}

export function traitsInSession(id: string): ClientTraits {
  const traits = id.slice(UUID_LENGTH + 1);
  return { name: percentDecoded(traits.slice(2)) || undefined, form: traits[0] === 'f', url: traits[1] === 'u' };
}
