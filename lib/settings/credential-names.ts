import { normalizedName } from '../base/text.ts';

/** The one rule for what looks like a credential. */

/** Names that mean nothing else. */
const CREDENTIAL_NAME = new RegExp(
  [
    '^(x)?(proxy)?authorization$',
    '^(x)?(auth|token|bearer|jwt|cookie|password|passwd|secret)$',
    '(api|access|secret|subscription|private|app|application|functions)key$',
    '(api|access|auth|oauth|bearer|refresh|private|security|session)token$',
    '(api|client|app|consumer)secret$',
  ].join('|'),
);

/** Names that most likely hold one, by their last word. */
const LIKELY_NAME = new RegExp(
  [
    '(secret|password|passwd|passphrase|passcode|pwd|credentials?|authorization|authentication|auth|jwt|bearer|token)$',
    '(auth|authentication|authorization|licen[cs]e|master|admin|developer|signing|encryption|shared|security)key$',
    '^x?(pass|pw)$',
  ].join('|'),
);

/** Names of a credential in some APIs, and of a record in others: Google's `userKey` is a mail address. */
const TWO_WAY_NAME = /(service|account|consumer|client|user|session|write|integration)key$|(sess|session)id$/;

/** In a header or a URL these are secrets. As an argument, a `key` is as often a project's or a record's. */
const DOUBTFUL_NAME = /(key|signature|hmac|session)$|^x?sig$/;

/** These are secrets only with a value that looks like one. `code` is Azure Functions' key, and `appid` OpenWeather's. */
const HINTING_NAME = /key|token|secret|auth(?!or)|passw|credential|session|signature|jwt|^(code|appid|sig)$|accesscode/;

/** Keys and tokens that find a place or a record, and open nothing. It reads whole words: `backend_key` is no `end_key`. */
const HARMLESS_WORDS = new RegExp(
  '(^| )(' +
    '(page|paging|pagination|next|prev|previous|continuation|cursor|sync|skip|delta|resume|start|idempotency|max|min) ?(key|token)|' +
    '(end|dedup|deduplication|correlation|sort|order|group|partition|range|row|shard|routing|cache|surrogate|foreign|lookup|object) ?key' +
    ')$',
);

const CREDENTIAL_VALUE =
  /^(Bearer \S{8,}|Basic [A-Za-z\d+/]{8,}={0,2}|eyJ[\w-]+\.[\w-]+\.[\w-]*|(gh[opsu]_|github_pat_|glpat-|xox[abp]-|[sr]k_(live|test)_)[\w-]{10,})$/;
/** Generated text: a run of 16 or more letters and digits, with some of each. */
const OPAQUE_VALUE = /^(?=.*\d)(?=.*[a-z])[\w+/=.~%-]{16,}$/i;

export function looksGenerated(value: string): boolean {
  return OPAQUE_VALUE.test(value);
}

const stemOf = (name: string) => normalizedName(name).replace(/(value|header|v?\d{1,3})$/, '');

/** The certain part of `looksLikeCredential`. Settings refuse only these names, since stored ones may hold others. */
export function isCredentialName(name: string): boolean {
  return CREDENTIAL_NAME.test(normalizedName(name));
}

interface Evidence {
  /** Whether the name is a header's or stands in a URL's query, and is not just some argument's. */
  onWire?: boolean;
  value?: string;
}

/** Whether a header, parameter, field or variable is one that APIs use for a credential. */
export function looksLikeCredential(name: string, { onWire = false, value = '' }: Evidence = {}): boolean {
  if (isCredentialName(name) || CREDENTIAL_VALUE.test(value)) return true;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z\d]+/g, ' ').toLowerCase();
  if (HARMLESS_WORDS.test(words) || /^(true|false)$/.test(value)) return false;
  const stem = stemOf(name);
  if (CREDENTIAL_NAME.test(stem) || LIKELY_NAME.test(stem) || TWO_WAY_NAME.test(stem)) return true;
  if (DOUBTFUL_NAME.test(stem) && (onWire || /^x-/i.test(name))) return true;
  return HINTING_NAME.test(stem) && OPAQUE_VALUE.test(value);
}

/**
 * The same for a value under `fixed`, which is most often the id of a tenant or a record, so a doubt is not enough.
 * `location` is the parameter's, if it is one.
 */
export function isSecretArgument(name: string, value: string, location?: string): boolean {
  const onWire = location !== undefined && location !== 'path';
  if (!looksLikeCredential(name, { onWire, value })) return false;
  const stem = stemOf(name);
  if (CREDENTIAL_VALUE.test(value) || CREDENTIAL_NAME.test(stem) || LIKELY_NAME.test(stem)) return true;
  return location !== 'path' && (/^(key|sig|signature|hmac)$/.test(stem) || OPAQUE_VALUE.test(value));
}
