/** The operation behind `auth: { name: 'session:OPERATION' }`, and how to call it. */
import { type Json, listOf, objectOf } from '../../base/json.ts';
import { essence, isJsonType } from '../../base/media-type.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import { SettingsError } from '../../settings/schema.ts';
import { type Catalog, loginOf, type Operation, type SecurityScheme } from '../catalog.ts';
import { contextOf } from '../context.ts';
import { declaredParameters } from '../inputs/declared-parameters.ts';
import { bodyContentOf } from '../operations.ts';
import { addedSchemes, declaredSchemes } from './schemes.ts';
import { serverOf } from './servers.ts';

export interface LoginPlan {
  method: string;
  /** Absent when the document names no server. */
  url?: string;
  /** Where the user name and password go. */
  in: 'json' | 'form' | 'query' | 'basic';
  userField: string;
  passwordField: string;
  /** What this operation's own `fixed` adds to the body. */
  fixedFields: Record<string, Json>;
}

/** Strongest first. */
const USER_FIELDS = [/^user.?name$/i, /^(user|login|e.?mail)$/i, /user|login|mail|account|identi|name/i];
const PASSWORD_FIELDS = [/^password$/i, /pass|pwd|secret/i];
const MAX_SCHEMAS = 100;

function operationFor(scheme: SecurityScheme, operations: readonly Operation[]): Operation {
  const wanted = loginOf(scheme)?.operation;
  const [found, another] = operations.filter(({ rawName, key }) => rawName === wanted || key === wanted);
  if (found && !another && !found.path.includes('{')) return found;
  const fault = !found ? 'No operation is' : another ? 'Several operations are' : 'A path with parameters is';
  const message = `${fault} called \`${wanted}\`. Name the login operation by its raw name, or as \`POST /login\`.`;
  throw new SettingsError([{ path: ['auth', scheme.name], message }]);
}

/** They never become tools. Throws SettingsError for one that is gone: under a new name, it would become one. */
export function loginOperations({ auth }: ResolvedSettings, operations: readonly Operation[]): Set<Operation> {
  return new Set(addedSchemes(auth).flatMap(({ scheme }) => (loginOf(scheme) ? operationFor(scheme, operations) : [])));
}

function fieldNames(document: Document, root: Json | undefined): string[] {
  const schemas = new Set([resolved(document, root)]);
  for (const schema of schemas) {
    if (schemas.size > MAX_SCHEMAS) break;
    for (const part of [schema.allOf, schema.anyOf, schema.oneOf].flatMap(listOf))
      schemas.add(resolved(document, part));
  }
  return [...schemas].flatMap(({ properties }) => Object.keys(objectOf(properties)));
}

function takesBasic(document: Document, { source }: Operation): boolean {
  const names = listOf(source.security ?? document.security).flatMap((one) => Object.keys(objectOf(one)));
  const schemes = names.map((name) => declaredSchemes(document).get(name));
  return schemes.some((scheme) => scheme?.type === 'http' && scheme.scheme === 'basic');
}

const firstLike = (names: string[], patterns: RegExp[]) =>
  patterns.map((pattern) => names.find((name) => pattern.test(name))).find(Boolean);

function placeOf(document: Document, operation: Operation, passwordField?: string): [LoginPlan['in'], string[]] {
  const content = bodyContentOf(document, operation);
  const types = Object.keys(content);
  const type = types.find(isJsonType) ?? types.find((each) => /form/.test(essence(each))) ?? types[0];
  if (type) return [/form/.test(type) ? 'form' : 'json', fieldNames(document, objectOf(content[type]).schema)];
  const query = declaredParameters(document, operation).flatMap(({ location, name }) =>
    location === 'query' ? name : [],
  );
  if (passwordField ? query.includes(passwordField) : firstLike(query, PASSWORD_FIELDS)) return ['query', query];
  return [takesBasic(document, operation) ? 'basic' : 'json', []];
}

export function loginPlan(catalog: Catalog, scheme: SecurityScheme): LoginPlan {
  const login = loginOf(scheme);
  const operation = operationFor(scheme, catalog.operations);
  const context = contextOf({ catalog, operation });
  const server = serverOf(context);
  const [place, names] = placeOf(catalog.document, operation, login?.passwordField);
  const passwordField = login?.passwordField ?? firstLike(names, PASSWORD_FIELDS) ?? 'password';
  const others = names.filter((name) => name !== passwordField);
  const fixed = Object.entries(context.chosen.fixed ?? {}).filter(([name]) => /^body\.[^.]+$/.test(name));
  return {
    method: operation.method,
    url: 'url' in server ? server.url + operation.path : undefined,
    in: place,
    userField: login?.userField ?? firstLike(others, USER_FIELDS) ?? 'username',
    passwordField,
    fixedFields: Object.fromEntries(fixed.map(([name, value]) => [name.slice('body.'.length), value])),
  };
}
