/** The entries of the settings that a new version leaves without effect, and what each most likely means now. */
import { groupByEach } from '../base/group-by.ts';
import { own } from '../base/json.ts';
import type { Catalog, Operation, Tool } from '../mapping/catalog.ts';
import { compileRenames } from '../mapping/naming/tool-names.ts';
import { exactPattern, hasWildcard, matchPatterns, respelledAt } from '../mapping/restrictions/patterns.ts';
import { writtenPins } from '../mapping/restrictions/pinned-arguments.ts';
import { wasExported } from '../mapping/restrictions/usage.ts';
import { lostPins, toolNames } from '../mapping/restrictions/widening.ts';
import type { Change, StaleSetting } from './comparison.ts';
import { argumentOf } from './tool-changes.ts';

export interface ComparedTool {
  was: Tool;
  tool: Tool;
  changes: Change[];
}

/** For an operation of the old version, the one that it is now, or one that is much like it. */
type Successors = Map<Operation, Operation>;

type Found = Omit<StaleSetting, 'message' | 'breaks'> & { problem: string };

function operationEntries(before: Catalog, after: Catalog, successors: Successors): Found[] {
  const { settings } = after;
  const ids = Object.keys(settings.operations);
  const matchedIn = ({ operations }: Catalog, setting: 'include' | 'exclude' | 'reads' | 'writes' | 'operations') => {
    if (setting !== 'operations') return groupByEach(operations, matchPatterns(settings[setting], operations, setting));
    const respelled = groupByEach(ids, (id) => respelledAt(operations, id));
    return groupByEach(operations, (each) => [each.rawName, each.key, ...(respelled.get(each) ?? [])]);
  };
  return (['exclude', 'writes', 'include', 'reads', 'operations'] as const).flatMap((setting) => {
    const entries = setting === 'operations' ? ids : settings[setting];
    if (entries.length === 0) return [];
    const [had, has] = [matchedIn(before, setting), matchedIn(after, setting)];
    return [...new Set(entries)].flatMap((entry) => {
      const matched = had.get(entry);
      if (!matched || has.has(entry) || wasExported(after.document, setting, entry)) return [];
      const heirs = matched.flatMap((operation) => successors.get(operation) ?? []);
      const chosen = setting === 'operations' ? own(settings.operations, entry) : undefined;
      const restricts = setting === 'exclude' || setting === 'writes' || Boolean(chosen?.fixed || chosen?.omit);
      const successor = entryFor(heirs, entry, setting === 'operations');
      return {
        setting: [setting],
        entry,
        successor,
        problem: 'matches no operation',
        widens: restricts && heirs.length > 0,
      };
    });
  });
}

/** An entry for these operations that is written like the old one, if one entry can name them all. */
function entryFor([first, ...others]: Operation[], entry: string, isKey: boolean): string | undefined {
  if (!first) return undefined;
  if (entry.startsWith('tag:')) {
    const tag = first.tags.find((name) => others.every(({ tags }) => tags.includes(name)));
    return tag && `tag:${tag}`;
  }
  if (others.length > 0) return undefined;
  if (!/^\S+ \//.test(entry) && !hasWildcard(first.rawName)) return first.rawName;
  return isKey ? first.key : exactPattern(first);
}

/** An entry for the whole source may be lost on one tool while it still holds for others. */
function argumentEntries(after: Catalog, compared: ComparedTool[]): Found[] {
  const lost = compared.flatMap(({ was, tool, changes }) =>
    lostPins(was, tool).flatMap(({ key, kind: pinKind, entry, isChanged }) => {
      if (isChanged || !changes.some((each) => each.kind === 'pin-lost' && each.argument === key)) return [];
      const renamed = changes.find(({ kind, before }) => kind === 'argument-renamed' && before === key);
      const { key: route, rawName } = tool.operation;
      const owners = entry?.specific ? [route, rawName] : [''];
      return { places: owners.map((id) => `${id} ${pinKind} ${key}`), tool, successor: renamed?.argument };
    }),
  );
  if (lost.length === 0) return [];
  const byPlace = groupByEach(lost, ({ places }) => places);
  const inUse = new Set(
    after.tools.flatMap((tool) => tool.pins().applied.flatMap(({ key, specific }) => (specific ? [] : key))),
  );
  return writtenPins(after.settings).flatMap(({ id, key, pin, path }) => {
    const losses = byPlace.get(`${id ?? ''} ${pin.kind} ${key}`);
    if (!losses) return [];
    const successor = losses.find((loss) => loss.successor)?.successor?.replaceAll('[]', '');
    const stillUsed = id === undefined && inUse.has(key);
    const problem = `no longer holds for ${toolNames(losses.map(({ tool }) => tool))}`;
    return {
      setting: path.slice(0, -1).map(String),
      entry: key,
      successor,
      problem,
      widens: true,
      ...(stillUsed && { stillUsed }),
    };
  });
}

function otherEntries(before: Catalog, after: Catalog): Found[] {
  const { rename, multiSegment } = after.settings;
  const usedIn = ({ operations, tools }: Catalog) => {
    const used = new Set<string>();
    const apply = compileRenames(rename, (_, rule) => used.add(`rename ${rule}`));
    for (const { rawName } of operations) apply(rawName);
    for (const parameter of tools.flatMap((tool) => tool.plan().parameters)) {
      if (parameter.in === 'path')
        used.add(`multiSegment ${parameter.name}`).add(`multiSegment ${argumentOf(parameter)}`);
    }
    return used;
  };
  if (rename.length + multiSegment.length === 0) return [];
  const [had, has] = [usedIn(before), usedIn(after)];
  return Object.entries({ rename, multiSegment }).flatMap(([setting, entries]) =>
    entries
      .filter((entry) => had.has(`${setting} ${entry}`) && !has.has(`${setting} ${entry}`))
      .map((entry) => ({ setting: [setting], entry, problem: 'matches nothing', widens: false })),
  );
}

export function staleSettings(
  before: Catalog,
  after: Catalog,
  successors: Successors,
  compared: ComparedTool[],
): StaleSetting[] {
  const placeOf = ({ setting, entry }: Pick<StaleSetting, 'setting' | 'entry'>) => JSON.stringify([setting, entry]);
  const unmatched = after
    .unmatched(before)
    .map(({ path, ...rest }) => ({ setting: path.slice(0, -1).map(String), ...rest }));
  const stopsLoad = new Set(unmatched.map(placeOf));
  const found = [
    ...argumentEntries(after, compared),
    ...operationEntries(before, after, successors),
    ...otherEntries(before, after),
  ];
  const told = new Set(found.map(placeOf));
  return [
    ...found.map(({ problem, ...stale }) => {
      const advice = stale.successor ? ` Its likely successor is \`${stale.successor}\`.` : '';
      const message = `\`${stale.entry}\` in \`${stale.setting.join('.')}\` ${problem}.${advice}`;
      return { ...stale, message, breaks: stopsLoad.has(placeOf(stale)) };
    }),
    // These matched no tool of the old version either.
    ...unmatched
      .filter((stale) => !told.has(placeOf(stale)))
      .map((stale) => ({
        ...stale,
        message: `In \`${stale.setting.join('.')}\`, ${stale.message}`,
        breaks: true,
        widens: false,
      })),
  ];
}
