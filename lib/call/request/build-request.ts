import { printExact } from '../../base/exact-json.ts';
import { isObject, objectOf, own } from '../../base/json.ts';
import { essence, FORM, isJsonType } from '../../base/media-type.ts';
import { asciiJson } from '../../base/text.ts';
import type { ParameterPlan, Server, Tool } from '../../mapping/catalog.ts';
import type { Arguments } from '../arguments/check-arguments.ts';
import { awsJsonType, awsQueryPairs, usesAwsQuery } from '../aws/protocols.ts';
import { type CallContext, Refusal } from '../outcome.ts';
import type { HttpRequest, Transport } from '../transport.ts';
import { encodeBody } from './body.ts';
import { checkValues } from './check-values.ts';
import { formText } from './form.ts';
import { setCookie, setHeader } from './headers.ts';
import { refuseHiddenRoute, refuseOtherRoute } from './hidden-routes.ts';
import {
  argumentOf,
  encodeLiteral,
  fillPath,
  type Given,
  PLACEHOLDER,
  splitTemplate,
  withoutEmptyEnd,
} from './path.ts';
import { type Entry, entriesOf } from './reserved-names.ts';
import { encodeKeepingReserved, expand, pairsOf, percentEncode, queryText, scalarText, verbatim } from './styles.ts';
import { parametersFor } from './undeclared-arguments.ts';

function chosenValue({ value }: ParameterPlan, args: Arguments): unknown {
  if (value.from === 'fixed') return value.value;
  if (value.from === 'generated') return crypto.randomUUID();
  return args.has(value.argument) ? args.get(value.argument) : value.fallback;
}

/** The text of a `content` parameter. */
function contentText(parameter: ParameterPlan, mediaType: string, value: unknown): string {
  if (essence(mediaType) === FORM && isObject(value)) {
    return formText(value, objectOf(own(objectOf(parameter.source.content), mediaType)));
  }
  if (!isJsonType(mediaType)) return scalarText(value);
  return parameter.in === 'header' ? asciiJson(printExact(value)) : printExact(value);
}

function givenValues(parameters: ParameterPlan[], args: Arguments): Given[] {
  return parameters.flatMap((parameter) => {
    const value = chosenValue(parameter, args);
    if (value === undefined) return [];
    return { parameter, value: parameter.mediaType ? contentText(parameter, parameter.mediaType, value) : value };
  });
}

function queryPairs({ parameter, value }: Given) {
  return pairsOf(parameter, value, parameter.allowReserved ? encodeKeepingReserved : percentEncode);
}

/** The query that a path or server URL carries, less the pairs that a parameter supplies or that lack their value. */
function carriedQuery(query: string, values: Given[]): string[] {
  return query.split('&').flatMap((pair) => {
    const name = pair.split('=', 1)[0];
    if (values.some(({ parameter }) => parameter.in === 'query' && parameter.name === name)) return [];
    const pieces = pair.split(PLACEHOLDER).map((piece, index) => {
      if (index % 2 === 0) return encodeLiteral(piece);
      const given = values.find(({ parameter }) => parameter.name === piece);
      return given && expand(given.parameter, given.value, percentEncode);
    });
    return pieces.includes(undefined) ? [] : pieces.join('');
  });
}

function queryOf(given: Given, tool: Tool): string {
  const { parameter, value } = given;
  if (parameter.in === 'querystring') {
    const text = scalarText(value);
    return essence(parameter.mediaType ?? '') === FORM ? encodeLiteral(text) : percentEncode(text);
  }
  if (parameter.in !== 'query') return '';
  if (usesAwsQuery(tool)) return queryText(awsQueryPairs(tool.catalog.document, given));
  return queryText(queryPairs(given));
}

/** The names and values that a server reads from a parameter. */
function entriesSent(given: Given, tool: Tool): Entry[] {
  const { parameter, value } = given;
  if (parameter.in === 'query' || parameter.in === 'querystring') return entriesOf(queryOf(given, tool));
  const hasPairs = parameter.in === 'cookie' || parameter.style === 'matrix';
  return hasPairs ? pairsOf(parameter, value, verbatim) : [];
}

function urlOf(tool: Tool, serverUrl: string, values: Given[], allows: CallContext['allows']): string {
  const template = splitTemplate(tool.operation.path);
  const used = withoutEmptyEnd(template.path, tool.plan().parameters, values);
  const path = fillPath(used, values);
  if (used !== template.path) refuseOtherRoute(tool, used, path, values, allows);
  else if (used.includes('{')) refuseHiddenRoute(tool, path, values, allows);
  const [, base = '', serverQuery] = /^([^?#]*)\??([^#]*)/.exec(serverUrl) ?? [];
  const query = [
    ...(serverQuery ? carriedQuery(serverQuery, values) : []),
    ...(template.query ? carriedQuery(template.query, values) : []),
    ...values.map((given) => queryOf(given, tool)),
  ].filter(Boolean);
  return `${encodeLiteral(base).replace(/\/$/, '')}${path}${query.length ? '?' : ''}${query.join('&')}`;
}

function headersOf(tool: Tool, values: Given[], args: Arguments): Record<string, string> {
  const { accept } = tool.plan();
  const headers: Record<string, string> = accept.default ? { accept: accept.default } : {};
  for (const [name, value] of Object.entries(tool.catalog.settings.headers)) setHeader(headers, name, value, 'headers');
  const chosen = accept.argument === undefined ? undefined : args.get(accept.argument);
  if (typeof chosen === 'string') setHeader(headers, 'accept', chosen, `\`${accept.argument}\``);
  for (const given of values) {
    const { parameter, value } = given;
    if (parameter.in === 'header') {
      setHeader(headers, parameter.name, expand(parameter, value, verbatim), argumentOf(parameter));
    } else if (parameter.in === 'cookie') {
      const pairs = parameter.style === 'cookie' ? pairsOf(parameter, value, verbatim) : queryPairs(given);
      for (const [name, text] of pairs) setCookie(headers, name, text, argumentOf(parameter));
    }
  }
  return headers;
}

function serverUrlOf(server: Server, { offline }: Transport): string {
  if ('url' in server) return server.url;
  if (offline && server.standIn) return server.standIn;
  throw new Refusal(server.problem);
}

/** The request for checked arguments, without credentials. */
export async function buildRequest(
  tool: Tool,
  args: Arguments,
  context: Pick<CallContext, 'allows' | 'readFile' | 'transport'>,
): Promise<HttpRequest> {
  const plan = tool.plan();
  const server = serverUrlOf(plan.server, context.transport);
  const values = givenValues(parametersFor(plan, args), args);
  checkValues(tool, values, args, (given) => entriesSent(given, tool), context.allows);
  const request: HttpRequest = {
    method: tool.operation.method.toUpperCase(),
    url: urlOf(tool, server, values, context.allows),
    headers: headersOf(tool, values, args),
  };
  const encoded =
    plan.body &&
    (await encodeBody(plan.body, objectOf(objectOf(plan.schema.properties).body), args.get('body'), context.readFile));
  if (encoded) {
    const target = tool.catalog.settings.rules.vendorQuirks ? request.headers['x-amz-target'] : undefined;
    setHeader(request.headers, 'content-type', awsJsonType(target, encoded.contentType), '`body`');
    request.body = encoded.body;
    if (encoded.parts) request.parts = encoded.parts;
  }
  return request;
}
