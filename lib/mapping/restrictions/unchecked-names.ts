import { objectOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { BodyPlan, CallPlan, Operation, ParameterPlan, Schema, Unchecked } from '../catalog.ts';
import { isUnchecked, type OperationContext } from '../context.ts';
import type { Declared } from '../inputs/declared-parameters.ts';
import type { Input } from '../inputs/input.ts';
import { addedSchemes, declaredSchemes } from '../security/schemes.ts';
import { fieldOf, reservedFor } from './pinned-arguments.ts';
import { pinField } from './pinned-fields.ts';

// Under `validate: false` a caller may send undeclared names. This file lists the names that stay forbidden.

/** The names that tell a route from others with its path, as in `/bucket?acl` and `/#Action=DeleteUser`. */
export function routeKeys({ path }: Operation): string[] {
  const [, ...pairs] = path.includes('?') || path.includes('#') ? path.split(/[?#&]/) : [];
  return pairs.flatMap((pair) => pair.split('=', 1)[0] || []);
}

const allRouteKeys = oncePer((operations: Operation[]) => [...new Set(operations.flatMap(routeKeys))]);

/** A scheme that this operation does not use may still be read by the API. */
function credentialNames({ document, settings }: OperationContext): string[] {
  const schemes = [...addedSchemes(settings.auth).map(({ scheme }) => scheme), ...declaredSchemes(document).values()];
  // RFC 6750, sections 2.2 and 2.3.
  return schemes.flatMap((scheme) => (scheme?.type === 'apiKey' ? scheme.parameter : 'access_token'));
}

interface Planned extends Pick<CallPlan, 'parameters' | 'body'> {
  declared: Declared[];
}

function serversOwnNames(context: OperationContext, { declared, parameters }: Planned): string[] {
  const isArgument = ({ value }: ParameterPlan) => value.from === 'argument';
  const callers = new Set(parameters.filter(isArgument).map(({ name }) => name));
  return [
    ...[...declared, ...parameters].map(({ name }) => name).filter((name) => !callers.has(name)),
    ...Object.keys(context.settings.headers),
    ...credentialNames(context),
    ...allRouteKeys(context.operations),
  ];
}

/** Many servers read the query and the body as one set of names. A field that the body declares stays the caller's. */
function reserveInBody(body: BodyPlan, schema: Schema, names: string[], { translator }: Input): void {
  for (const name of names) {
    const { paths, lookalikes } = pinField(schema, name, translator.expand);
    if (paths.length === 0) body.reserved.push({ name, lookalikes });
  }
}

/** Undefined where arguments are checked. Otherwise it also adds to the names that the body reserves. */
export function planUnchecked(context: OperationContext, input: Input, planned: Planned): Unchecked | undefined {
  if (!isUnchecked(context)) return undefined;
  const { body } = planned;
  const names = [...new Set(serversOwnNames(context, planned))];
  if (body?.listed && (body.kind === 'json' || body.kind === 'form' || body.kind === 'multipart')) {
    // What `fixed` and `omit` name has its own rules in a body.
    const pinned = new Set([...input.pinned.query, ...input.pinned.other].map(({ name }) => name));
    const others = names.filter((name) => !pinned.has(name));
    reserveInBody(body, objectOf(objectOf(input.schemas().full.properties).body), others, input);
  }
  const fields = input.entries.flatMap((entry) => {
    const field = fieldOf(entry);
    return field === undefined ? [] : reservedFor(field, entry.pin);
  });
  const isBodyPinned = input.entries.some((entry) => entry.key === 'body' && !input.pins.has(entry));
  const required = planned.parameters.flatMap(({ in: at, optionalSegment, value }) =>
    at === 'path' && !optionalSegment && value.from === 'argument' ? value.argument : [],
  );
  return { required, reserved: [...names.map((name) => ({ name })), ...fields], takesUndeclared: !isBodyPinned };
}
