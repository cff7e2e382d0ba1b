import { tally } from '../../base/group-by.ts';
import { type Json, listOf, objectOf, textOf } from '../../base/json.ts';
import { isXmlType } from '../../base/media-type.ts';
import { oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { allowedValues } from '../../schema/keywords.ts';
import type { Operation, Schema, SecurityScheme } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import type { BodyMedia } from '../inputs/body-media.ts';
import { type Declared, declaredParameters, descriptionsOf } from '../inputs/declared-parameters.ts';
import { bodyContentOf } from '../operations.ts';
import { declaredSchemes } from '../security/schemes.ts';

// What the biggest APIs need beyond the specification. Each rule reads what a document says, never which one it is.

/** A required parameter with one possible value, such as AWS's `X-Amz-Target`. */
export function onlyValue(parameter: Declared, schema: Schema): Json | undefined {
  const values = parameter.required ? allowedValues(schema) : undefined;
  return values?.length === 1 && values[0] !== null ? values[0] : undefined;
}

const VERSION_HEADER = /^(?!if-).*(?<!con)version|^(x-)?(api-)?revision$/i;

/**
 * The version to send when the caller gives none. A version header's `default` is the version that the document
 * describes, which the API may not assume. Azure requires `api-version`, and gives it only as the document's version.
 */
export function impliedApiVersion(
  { document }: OperationContext,
  parameter: Declared,
  schema: Schema,
): Json | undefined {
  const isStated = typeof schema.default === 'string' || typeof schema.default === 'number';
  if (parameter.location === 'header' && isStated && VERSION_HEADER.test(parameter.name)) return schema.default;
  if (parameter.name !== 'api-version' || !parameter.required || allowedValues(schema)) return undefined;
  const version = textOf(schema.default) ?? textOf(objectOf(document.info).version);
  return version && /^\d{4}-\d\d-\d\d([.-][\w.-]+)?$/.test(version) ? version : undefined;
}

const isGoogleStyle = oncePer(
  (document: Document) =>
    listOf(document.servers).some((server) => /\.googleapis\.com(\/|$)/.test(String(objectOf(server).url))) ||
    Object.values(objectOf(objectOf(document.components).parameters)).some((each) => objectOf(each).name === '$.xgafv'),
);

/** Google lists a method's JSON resource under the media types of its uploads, which go to another path. */
export function mislabelsJson(
  { document, settings }: Pick<OperationContext, 'document' | 'settings'>,
  { kind, source }: BodyMedia,
): boolean {
  if ((kind !== 'text' && kind !== 'binary') || !settings.rules.vendorQuirks || !isGoogleStyle(document)) return false;
  return resolved(document, source.schema).properties !== undefined;
}

/** Whether the document shows that a path value spans segments. */
export function spansSegments(
  { document, operation: { path } }: Pick<OperationContext, 'document' | 'operation'>,
  { name, source }: Declared,
): boolean {
  if (source['x-multi-segment'] === true || source['x-ms-skip-url-encoding'] === true || /^\+|[+*]$/.test(name))
    return true;
  const at = path.indexOf(`/{${name}}`);
  if (at === 0) return name === 'scope' || path.startsWith('/providers/', name.length + 3);
  // Google's resource names follow the version: `/v1/{name}` takes `projects/p/topics/t`.
  if (at < 0 || !/\/v\d\w*$/.test(path.slice(0, at))) return false;
  const shape = `${textOf(source.description)} ${textOf(objectOf(source.schema).pattern)}`;
  return isGoogleStyle(document) || /(^|[\s`"'^])[a-z]\w+s\/(\{\w|\*|\[\^\/\])/.test(shape);
}

/** Whether the document tells the caller to percent-encode a path value, as GitLab's does for `group%2Fproject`. */
export function asksForEncoding(document: Document, parameter: Declared): boolean {
  const text = descriptionsOf(document, parameter).join(' ');
  return (
    /\b(ur[li]|percent)[ -]?(encod|escap)/i.test(text) &&
    !/(\bnot|n't|\bnon|\bdouble|\bbase64)[ -](\w+ ){0,3}(ur[li]|percent)[ -]?e|\btwice\b/i.test(text)
  );
}

export const AWS_QUERY_WARNING =
  'The document declares an XML body, but this AWS protocol takes forms, so the API may refuse the call. Prefer the GET form of this action.';

export function usesAwsQueryBody({ document, operation, settings }: OperationContext): boolean {
  if (!settings.rules.vendorQuirks || !operation.path.includes('#Action=')) return false;
  return Object.keys(bodyContentOf(document, operation)).some(isXmlType);
}

export function isAwsSigningParameter({ name }: Declared): boolean {
  return /^x-amz-(date|signature|algorithm|credential|signedheaders|security-token|content-sha256)$/i.test(name);
}

/** The names of an operation's parameters and top body fields, each once. */
function inputNames(document: Document, operation: Operation): string[] {
  const fields = Object.values(bodyContentOf(document, operation)).flatMap((media) =>
    Object.keys(objectOf(resolved(document, objectOf(media).schema).properties)),
  );
  return [...new Set([...declaredParameters(document, operation).map(({ name }) => name), ...fields])];
}

const parameterCounts = oncePer((document: Document) =>
  oncePer((operations: Operation[]) => tally(operations.flatMap((operation) => inputNames(document, operation)))),
);

const IS_A_KEY = /^(\S+ ){0,2}(auth\w* (token|key)|api[ _-]?(key|token)|oauth|access token)/i;
/** The call is about a key, and is not made with it. */
const ABOUT_A_KEY =
  /\b(filter\w*|only (return|show|list|include)|to (revoke|delete|verify|check|look up|inspect|query|search|update|rotate|disable)|to (get|fetch|retrieve|show|list) [\w ]* (for|of|about)|whose|(key|token)'s|(key|token) (id|name|hash|prefix))\b/i;

/** Swagger 2.0 can declare a bearer token only as an API key in the `Authorization` header. */
function isApiKey(scheme: SecurityScheme | undefined): boolean {
  return scheme?.type === 'apiKey' && !/^authorization$/i.test(scheme.parameter);
}

/**
 * Whether an input of a secured operation is one more way to pass its credential, as Slack's `token` and
 * Google's `key` are. `token` and `key` are everyday words too, so the document has to give a sign.
 */
export function repeatsCredential(
  context: OperationContext,
  name: string,
  location: string,
  description: string | undefined,
): boolean {
  if (!context.settings.rules.vendorQuirks) return false;
  const word = name.toLowerCase().replace(/[_-]/g, '');
  if (location === 'path' || !/^(accesstoken|oauthtoken|apikey|token|key)$/.test(word)) return false;
  if (location === 'header' && word !== 'key') return true;
  if ((location === 'body' && word !== 'token') || ABOUT_A_KEY.test(description ?? '')) return false;
  if (word === 'accesstoken' || word === 'oauthtoken') return true;
  if (description) return IS_A_KEY.test(description) && !/\bpage\b/i.test(description);
  // Beside a token of another kind, an `api_key` is something else: a filter, or a second credential.
  if (word === 'apikey') return [...declaredSchemes(context.document).values()].some(isApiKey);
  const share = (each: string) =>
    (parameterCounts(context.document)(context.operations).get(each) ?? 0) / context.operations.length;
  return share(name) >= 0.5 && (word === 'token' || share('access_token') + share('oauth_token') > 0);
}
