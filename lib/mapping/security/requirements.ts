import { listOf, objectOf, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import { loginOf, type Operation, type SecurityRequirement, type SecurityScheme } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { type Declared, wireKey } from '../inputs/declared-parameters.ts';
import { addedSchemes, declaredSchemes, slotOf, withAbsoluteUrls } from './schemes.ts';

const MAX_ALTERNATIVES = 32;

type Alternatives = SecurityRequirement[][];

const someDeclareSecurity = oncePer((operations: Operation[]) =>
  operations.some(({ source }) => source.security !== undefined),
);

function reportUnusable({ document, report }: OperationContext, name: string): void {
  const pointer = '/components/securitySchemes';
  const { type } = resolved(document, objectOf(objectOf(document.components).securitySchemes)[name]);
  if (textOf(type)?.toLowerCase() === 'mutualtls') {
    report('no-client-certificate', `The security scheme \`${name}\` needs a client certificate.`, pointer);
  } else {
    report(
      'unusable-scheme',
      `The security scheme \`${name}\` is missing or malformed, so it is not applied.`,
      pointer,
    );
  }
}

function declaredAlternatives(context: OperationContext): Alternatives {
  const { document, operation, settings, report } = context;
  const declared = operation.source.security ?? document.security;
  if (declared === undefined && !someDeclareSecurity(context.operations)) {
    const schemes = [...declaredSchemes(document).values()]
      .filter((scheme) => scheme !== undefined)
      .filter(({ name }) => !Object.hasOwn(settings.auth, name));
    if (schemes.length > 0) {
      report(
        'schemes-unapplied',
        'No operation names a security scheme, so each one is tried on all of them.',
        '/components/securitySchemes',
      );
    }
    return schemes.map((scheme) => [{ scheme, scopes: [] }]);
  }
  return listOf(declared).map((requirement) =>
    Object.entries(objectOf(requirement)).flatMap(([name, scopes]) => {
      if (Object.hasOwn(settings.auth, name)) return [];
      const scheme = declaredSchemes(document).get(name);
      if (!scheme) reportUnusable(context, name);
      return scheme ? [{ scheme, scopes: listOf(scopes).map(String) }] : [];
    }),
  );
}

/** Schemes that write the same place cannot both be sent, so either one will do. */
function splitConflicting(context: OperationContext, requirements: SecurityRequirement[]): Alternatives {
  if (requirements.length === 1) return [requirements];
  const slots = new Set(requirements.map(({ scheme }) => slotOf(scheme)));
  if (slots.size === requirements.length) return [requirements];
  context.report('schemes-merged', 'Schemes that write the same header count as one: set any of them.');
  let alternatives: Alternatives = [[]];
  for (const slot of slots) {
    const schemes = requirements.filter(({ scheme }) => slotOf(scheme) === slot);
    alternatives = alternatives.flatMap((each) => schemes.map((one) => [...each, one])).slice(0, MAX_ALTERNATIVES);
  }
  return alternatives;
}

/** The first scheme that writes each place, with those of `auth` ahead of the document's. */
const schemesBySlot = oncePer(({ auth }: ResolvedSettings) =>
  oncePer((document: Document) => {
    const schemes = [...addedSchemes(auth).map(({ scheme }) => scheme), ...declaredSchemes(document).values()];
    return new Map(schemes.reverse().flatMap((scheme) => (scheme ? [[slotOf(scheme), scheme] as const] : [])));
  }),
);

/** The scheme that a parameter duplicates, whether or not the operation names it. */
export function schemeFor(context: OperationContext, { location, name }: Declared): SecurityScheme | undefined {
  if (location === 'path') return undefined;
  return schemesBySlot(context.settings)(context.document).get(wireKey(location, name));
}

export function warnOfUndeclaredCredential({ report }: OperationContext, name: string, pointer?: string): void {
  const message = `\`${name}\` looks like a credential, yet no security scheme declares it, so the model is asked for it.`;
  report('undeclared-credential', message, pointer);
}

export function securityOf(
  context: OperationContext,
  parameters: Declared[],
  server: string | undefined,
): Alternatives {
  const { operation, settings } = context;
  const declared = declaredAlternatives(context).filter((requirements) => requirements.length > 0);
  const isPublic = Array.isArray(operation.source.security) && operation.source.security.length === 0;
  const added = isPublic ? [] : [...addedSchemes(settings.auth)];
  // A parameter that duplicates a scheme is no argument, so the scheme has to supply it.
  for (const parameter of parameters) {
    const scheme = schemeFor(context, parameter);
    const supplied = scheme && [...added, ...declared.flat()].some((each) => slotOf(each.scheme) === slotOf(scheme));
    if (scheme && !supplied) added.push({ scheme, scopes: [] });
  }
  if (declared.length === 0 && added.length === 0) return [];
  // A session brings whatever cookies the document asks for.
  const hasSession = added.some(({ scheme }) => loginOf(scheme));
  const isNeeded = ({ scheme }: SecurityRequirement) =>
    !(hasSession && scheme.type === 'apiKey' && scheme.in === 'cookie');
  return (declared.length > 0 ? declared : [[]])
    .flatMap((requirements) => splitConflicting(context, [...added, ...requirements].filter(isNeeded)))
    .map((requirements) =>
      requirements.map(({ scheme, scopes }) => ({ scheme: withAbsoluteUrls(scheme, server), scopes })),
    );
}
