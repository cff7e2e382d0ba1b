import { tally } from '../../base/group-by.ts';
import { type Json, listOf, objectOf, textOf } from '../../base/json.ts';
import { isXmlType } from '../../base/media-type.ts';
import { oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { allowedValues } from '../../schema/keywords.ts';
import type { Operation, Schema } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import type { BodyMedia } from '../inputs/body-media.ts';
import { type Declared, declaredParameters } from '../inputs/declared-parameters.ts';
import { bodyContentOf } from '../operations.ts';

// What the biggest APIs need beyond the specification. Each rule reads what a document says, never which one it is.

/** A required parameter with one possible value, such as AWS's `X-Amz-Target`. */
export function onlyValue(parameter: Declared, schema: Schema): Json | undefined {
  const values = parameter.required ? allowedValues(schema) : undefined;
  return values?.length === 1 && values[0] !== null ? values[0] : undefined;
}

/** Azure requires `api-version`, and gives its value only as the document's version. */
export function impliedApiVersion(
  { document }: OperationContext,
  parameter: Declared,
  schema: Schema,
): string | undefined {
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
  const isPlainSign =
    location === 'header' ? word !== 'key' : location !== 'body' && word !== 'token' && word !== 'key';
  if (isPlainSign) return true;
  if (location === 'body' && word !== 'token') return false;
  if (description)
    return (
      /^(\S+ ){0,2}(auth\w* token|api (key|token)|oauth|access token)/i.test(description) &&
      !/\b(to (revoke|delete|verify|check)|page)\b/i.test(description)
    );
  const share = (each: string) =>
    (parameterCounts(context.document)(context.operations).get(each) ?? 0) / context.operations.length;
  return share(name) >= 0.5 && (word === 'token' || share('access_token') + share('oauth_token') > 0);
}
