/** The lock's rule: which tools must wait until they are accepted, and why. */
import { once } from '../../base/once.ts';
import { oneLine } from '../../base/wording.ts';
import { hiddenInputsOf } from '../../document/paths.ts';
import type { Role } from '../../settings/config.ts';
import type { Candidate, Catalog, Lock, Operation, Review, SecurityScheme, Unmatched, Waiting } from '../catalog.ts';
import { operationSettings } from '../context.ts';
import { declaredParameters } from '../inputs/declared-parameters.ts';
import { wouldVanish } from '../inputs/empty-values.ts';
import { operationIdentity } from '../matching/match-catalogs.ts';
import { matchOperations } from '../matching/match-operations.ts';
import { fallbackName } from '../naming/safe-name.ts';
import { compilePatterns } from '../restrictions/patterns.ts';
import { namesBody, pinEntries, writtenPins } from '../restrictions/pinned-arguments.ts';
import { accessOf, accessWidening, compileRole, skipsChecks } from '../restrictions/tool-access.ts';
import { declaredSchemes } from '../security/schemes.ts';
import {
  excludedBy,
  type LockedSource,
  type LockedTool,
  type LockOptions,
  leftOutEarlier,
  lockedServer,
  namingOf,
  oauthOriginsOf,
  operationMarks,
  recordSource,
  restrictionName,
} from './record.ts';

type Source = Pick<Catalog, 'document' | 'settings' | 'operations'>;
type Reason = Waiting['reasons'][number];

export const NOT_SERVED: Reason = { text: 'it was not served before' };

const escaped = (text: string): Reason => ({ text, losesRestriction: true, wasExcluded: true });

/** An operation and the tool that it was. */
interface Pair {
  locked: LockedTool;
  /** The operation with its reviewed id, route and tags, to ask what today's settings say of that. */
  reviewed: Operation;
  sameRequest: boolean;
}

function pairUp({ settings, operations }: Source, { tools }: LockedSource): Map<Operation, Pair> {
  const identities = operations.map((operation) => ({ ...operationIdentity(operation), operation }));
  return new Map(
    matchOperations(tools, identities).matches.map(({ before: locked, after: { operation }, sameRequest }) => {
      const { key, operationId, tags, safe } = locked;
      const [method = '', route = ''] = key.split(/ (.*)/s);
      const path = key === operation.key ? operation.path : route;
      const rawName = operationId ?? fallbackName(method, path, settings.rules);
      return [operation, { locked, reviewed: { ...operation, key, method, path, rawName, tags, safe }, sameRequest }];
    }),
  );
}

/** Finds the entry of `exclude` that matched an operation under its earlier id, route or tag, and is still written. */
function escapes(source: Source, { excluded }: LockedSource): (operation: Operation) => string | undefined {
  const entries = once(() => {
    const now = excludedBy(source);
    const gone = [...now].flatMap(([entry, marks]) => {
      const current = new Set(marks);
      return (excluded.get(entry) ?? []).flatMap((mark) => (current.has(mark) ? [] : [[mark, entry] as const]));
    });
    return new Map(gone);
  });
  return (operation) => operationMarks(operation).flatMap((mark) => entries().get(mark) ?? [])[0];
}

/**
 * Whether each locked entry is still written and names a declared parameter exactly, so that it holds. This spares a start
 * from planning every tool that has one.
 */
function pinsPlainlyHold({ document, settings }: Source, operation: Operation, { key, pins }: LockedTool): boolean {
  if (pins.length === 0) return true;
  if (key !== operation.key) return false;
  const entries = pinEntries({ settings, chosen: operationSettings(settings, operation) });
  const declared = declaredParameters(document, operation);
  return pins.every((pin) => {
    const entry = entries.find((each) => each.key === pin.key);
    return entry?.pin.kind === pin.kind && !namesBody(entry) && declared.some(({ name }) => name === pin.key);
  });
}

function accessReasons(source: Source, tool: Candidate, { locked, reviewed }: Pair): Reason[] {
  const { settings } = source;
  const now = accessOf(tool, settings);
  const inDoubt = pinsPlainlyHold(source, tool.operation, locked) ? [] : locked.pins;
  const before = { ...locked, unchecked: skipsChecks(settings, reviewed), pins: () => inDoubt };
  const written = () => pinEntries({ settings, chosen: operationSettings(settings, reviewed) });
  return accessWidening(before, now).map(({ text, argument }) => {
    const lostPin = locked.pins.find(({ key }) => key === argument);
    if (!lostPin) return { text };
    const isWritten = written().some(({ key, pin }) => key === lostPin.key && pin.kind === lostPin.kind);
    const isNew = (key: string) => !locked.pins.some((pin) => pin.key === key);
    const wasMoved = now.pins().some(({ key, kind }) => kind === lostPin.kind && isNew(key));
    return { text, losesRestriction: isWritten && !wasMoved };
  });
}

function overlayReasons(operation: Operation, { locked }: Pair): Reason[] {
  const now = hiddenInputsOf(operation.source);
  if (locked.hidden.every((mark) => now.includes(mark))) return [];
  const wasMoved = now.some((mark) => !locked.hidden.includes(mark));
  return [{ text: 'an overlay no longer hides one of its arguments', losesRestriction: !wasMoved }];
}

const pathsOf = (servers: string) => servers.replace(/(\w+:)?\/\/[^/ ]*\/?|(?<=^| )\//g, '');

function serverReasons(source: Source, operation: Operation, { locked, reviewed }: Pair, home?: string): Reason[] {
  const { settings } = source;
  if (operationSettings(settings, operation).baseUrl) return [];
  if (operationSettings(settings, reviewed).baseUrl) {
    return [{ text: 'its own `baseUrl` no longer applies', losesRestriction: true }];
  }
  const server = lockedServer(source, operation, home);
  if (server === locked.server || server === locked.server.replace(/^http:/, 'https:')) return [];
  if (settings.baseUrl) {
    // Only a `baseUrl` without a path may take one from the document.
    const hasOwnPath = settings.pathPrefix !== undefined || new URL(settings.baseUrl).pathname !== '/';
    if (hasOwnPath || pathsOf(server) === pathsOf(locked.server)) return [];
  }
  return [{ text: `its server changed from ${oneLine(locked.server)} to ${oneLine(server)}` }];
}

function tokenReasons(
  source: Source,
  { tokenOrigins, signInOrigins }: LockedSource,
  home?: string,
): (tool: Candidate) => Reason[] {
  const newOrigins = (schemes: SecurityScheme[]) =>
    [
      ...oauthOriginsOf('tokenOrigins', source, schemes, home),
      ...(signInOrigins
        ? oauthOriginsOf('signInOrigins', source, schemes, home).filter((origin) => !signInOrigins.includes(origin))
        : []),
    ].filter((origin) => !tokenOrigins.includes(origin));
  const declared = [...declaredSchemes(source.document).values()].flatMap((scheme) => scheme ?? []);
  if (newOrigins(declared).length === 0) return () => [];
  return (tool) => {
    const schemes = tool.plan().security.flatMap((all) => all.map(({ scheme }) => scheme));
    const origins = new Set(newOrigins(schemes));
    return [...origins].map((origin) => ({ text: `its OAuth credentials would go to ${origin}` }));
  };
}

/** Patterns that treat an operation otherwise than they would have under its reviewed id, route or tags. */
function patternReasons(source: Source, pairs: Pair[], roles: Role[] = []) {
  const operations = pairs.map(({ reviewed }) => reviewed);
  const wasWrite = compilePatterns(source.settings.writes, operations, 'writes');
  const rules = roles.map((role) => ({
    granted: compileRole(role, { operations }),
    excluded: compilePatterns(role.exclude ?? [], operations, 'exclude'),
    grants: compileRole(role, source),
  }));
  return (operation: Operation, { reviewed }: Pair): Reason[] => [
    ...(operation.safe && wasWrite(reviewed)
      ? [{ text: '`writes` no longer matches it', losesRestriction: true }]
      : []),
    ...(reviewed.safe && !operation.safe && operation.classifiedBy === 'setting' && !wasWrite(reviewed)
      ? [{ text: '`writes` now matches it' }]
      : []),
    ...rules.flatMap(({ granted, excluded, grants }, index) =>
      grants(operation) && !granted(reviewed)
        ? { text: `\`roles.${index}\` would now grant it`, losesRestriction: excluded(reviewed) }
        : [],
    ),
  ];
}

function review(source: Source, tools: Candidate[], record: LockedSource, { roles, home }: LockOptions): Review {
  const pairs = pairUp(source, record);
  const escapedFrom = escapes(source, record);
  const leftOut = once(() => new Set(leftOutEarlier(source)));
  const ofTokens = tokenReasons(source, record, home);
  const ofPatterns = patternReasons(source, [...pairs.values()], roles);

  function reasonsFor(tool: Candidate): Reason[] {
    const { operation } = tool;
    const pair = pairs.get(operation);
    const isAsReviewed = pair?.reviewed.key === operation.key && pair.reviewed.rawName === operation.rawName;
    const entry = isAsReviewed ? undefined : escapedFrom(operation);
    if (entry) return [escaped(`\`${oneLine(entry)}\` in \`exclude\` no longer matches it`)];
    if (!pair) {
      const wasLeftOut = operationMarks(operation).some((mark) => leftOut().has(mark));
      return [wasLeftOut ? escaped('`include` or an overlay no longer leaves it out') : NOT_SERVED];
    }
    return [
      ...(pair.sameRequest ? [] : [{ text: `it was ${oneLine(pair.locked.key)}` }]),
      ...accessReasons(source, tool, pair),
      ...overlayReasons(operation, pair),
      ...serverReasons(source, operation, pair, home),
      ...ofTokens(tool),
      ...ofPatterns(operation, pair),
    ];
  }

  const keepsNames = record.naming === namingOf(source.settings);
  return {
    waiting: tools
      .map((tool) => ({ operation: tool.operation, reasons: reasonsFor(tool) }))
      .filter(({ reasons }) => reasons.length > 0),
    names: new Map(keepsNames ? [...pairs].map(([operation, { locked }]) => [operation, locked.name]) : []),
  };
}

function wasReviewed({ path, entry }: Unmatched, { settings }: Source, { excluded, restrictions }: LockedSource) {
  if (path[0] === 'exclude') return excluded.has(entry);
  const name = restrictionName(path, entry);
  // The lock holds no values, so it cannot vouch for one that would not be sent.
  const isEmpty = writtenPins(settings).some(
    ({ path, key, pin }) => pin.kind === 'fixed' && wouldVanish(pin.value, true) && restrictionName(path, key) === name,
  );
  const isOperation = path[0] === 'operations' && path.length === 2;
  return !isEmpty && restrictions.some((each) => (isOperation ? each.startsWith(`${name}.`) : each === name));
}

/** What `createCatalog` takes, to serve only what the record allows. */
export function createLock(record: LockedSource, options: LockOptions = {}): Lock {
  return {
    review: (source, tools) => review(source, tools, record, options),
    wasReviewed: (unmatched, source) => wasReviewed(unmatched, source, record),
  };
}

/** The tools of `after` that would wait if `before` had been locked. */
export function whatWaits(before: Catalog, after: Catalog): Waiting[] {
  return review(after, after.tools, recordSource(before), {}).waiting;
}

/** Repeats what a Catalog's lock decided, for a part or a cleaned copy of the same document. */
export function lockAsServed({ lock, tools, skipped }: Catalog): Lock | undefined {
  const names = new Map(tools.map(({ operation, name }) => [operation.key, name]));
  const reasons = new Map(skipped.map(({ operation, reasons }) => [operation.key, reasons]));
  const review: Lock['review'] = ({ operations }, candidates) => ({
    waiting: candidates.flatMap(({ operation }) =>
      names.has(operation.key) ? [] : { operation, reasons: reasons.get(operation.key) ?? [NOT_SERVED] },
    ),
    names: new Map(operations.flatMap((each) => (names.has(each.key) ? [[each, names.get(each.key) as string]] : []))),
  });
  return lock && { ...lock, review };
}
