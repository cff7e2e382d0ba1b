import { textOf } from '../../../lib/base/json.ts';
import { chooseDisclosure } from '../../../lib/discovery/disclosure.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import { serverName } from '../../../lib/export/server-name.ts';
import type { Operation, SkippedOperation, Tool } from '../../../lib/mapping/catalog.ts';
import { isLikelyRead } from '../../../lib/mapping/likely-reads.ts';
import { type Settings, SettingsError } from '../../../lib/settings/schema.ts';
import { configure, type Source, sourceFor } from './session.ts';
import type { Effect, OverlayReport, Overview, Row } from './views.ts';

const SUMMARY_CHARS = 120;
/** Up to this many, tags keep the order that their author chose. More are easier to find by alphabet. */
const FEW_TAGS = 12;
const SHOWN_UNMATCHED = 8;
const SHOWN_PROBLEMS = 50;
const RESOURCE = /^(\/(api|v\d[^/]*)(?=\/))*\/[^/]*/;
const ALPHABET = new Intl.Collator('en', { numeric: true });

export async function apply(
  settings: Settings,
  revision: string | undefined,
  overlays: OverlayText[],
): Promise<Overview> {
  const { source, catalog, candidates, problems, unmatched } = configure(settings, await sourceFor(revision, overlays));
  const served = new Map(catalog.tools.map((tool) => [tool.operation.key, tool]));
  const skipped = new Map(candidates.catalog.skipped.map((entry) => [entry.operation.key, entry]));
  const { mode, reason } = chooseDisclosure(catalog);
  return {
    revision: source.revision,
    title: catalog.title,
    serverName: serverName(catalog),
    version: catalog.version,
    declaredVersion: source.declaredVersion,
    rows: inListOrder(
      catalog.operations.map((operation) => {
        const tool = served.get(operation.key);
        return rowOf(operation, tool ?? candidates.byKey.get(operation.key), !!tool, skipped.get(operation.key));
      }),
    ),
    toolCount: catalog.tools.length,
    disclosure: { mode, reason, setting: catalog.settings.disclosure },
    settingsProblems: problems.map((problem) => new SettingsError([problem]).message),
    unmatched: unmatched.slice(0, SHOWN_UNMATCHED),
    overlays: overlays.map(({ name }) => reportOn(name, source)),
    costStamp: candidates.stamp,
  };
}

function reportOn(name: string, { overlaid, diagnostics }: Source): OverlayReport {
  const actions = overlaid?.overlays.find((overlay) => overlay.name === name)?.actions ?? [];
  const problems = diagnostics.flatMap(({ at, severity, message }) =>
    at?.file === name ? { line: at.line, isError: severity === 'error', message } : [],
  );
  return {
    name,
    actions: actions.length,
    isIncluded: actions.length > 0 && actions.every(({ isIncluded }) => isIncluded),
    problemCount: problems.length,
    problems: problems.sort((one, other) => Number(other.isError) - Number(one.isError)).slice(0, SHOWN_PROBLEMS),
  };
}

/** The document's tags come before the groups that are made from paths. */
function byTag(one = '/', other = '/'): number {
  return Number(one.startsWith('/')) - Number(other.startsWith('/')) || ALPHABET.compare(one, other);
}

function inListOrder(rows: Row[]): Row[] {
  // Some large APIs, such as Stripe's, have no tags. Their paths group them as well.
  const untagged = rows.filter(({ tag }) => tag === undefined);
  if (untagged.length > FEW_TAGS) for (const row of untagged) row.tag = RESOURCE.exec(row.path)?.[0];
  const tags = [...new Set(rows.map(({ tag }) => tag))];
  if (tags.length > FEW_TAGS) tags.sort(byTag);
  const places = new Map(tags.map((tag, place) => [tag, place]));
  return rows.sort((one, other) => (places.get(one.tag) ?? 0) - (places.get(other.tag) ?? 0));
}

function rowOf(operation: Operation, tool: Tool | undefined, on: boolean, skipped?: SkippedOperation): Row {
  return {
    key: operation.key,
    method: operation.method,
    path: operation.path,
    name: tool?.name ?? operation.rawName,
    summary: textOf(operation.source.summary)?.slice(0, SUMMARY_CHARS) ?? '',
    tag: operation.tags[0],
    effect: effectOf(operation),
    ...(tool && isLikelyRead(operation) && { likelyRead: true }),
    on,
    pinned: tool?.pinned ?? false,
    ...(skipped && !on && { skipped: { cause: skipped.cause, reason: skipped.reason } }),
  };
}

/** Not from the annotations, so that it shows under presets that advertise none too. */
function effectOf({ safe, method }: Operation): Effect {
  if (safe) return 'read';
  return ['DELETE', 'PUT', 'PATCH'].includes(method) ? 'destructive' : 'write';
}
