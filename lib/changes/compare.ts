import { memoize, oncePer } from '../base/once.ts';
import { oneLine } from '../base/wording.ts';
import type { Catalog, Operation, Tool } from '../mapping/catalog.ts';
import { type Listed, matchCatalogs } from '../mapping/matching/match-catalogs.ts';
import { nearMatches } from '../mapping/matching/near-matches.ts';
import { advertise } from '../mapping/projection/advertise.ts';
import { sourceWidening } from '../mapping/restrictions/widening.ts';
import type { ApiVersion, Change, Comparison, ToolChange, ToolVersion } from './comparison.ts';
import { marksOf, worstFirst } from './marks.ts';
import { modelText } from './model-text.ts';
import { type ComparedTool, staleSettings } from './stale-settings.ts';
import { change, toolChanges } from './tool-changes.ts';

const MAX_MESSAGE = 600;

/** A document's names may hold line breaks and control characters. */
const inOneLine = <T extends { message: string }>(item: T): T => ({
  ...item,
  message: oneLine(item.message, MAX_MESSAGE),
});

function reasonsIn({ skipped }: Catalog): Map<Operation | undefined, string> {
  return new Map(skipped.map(({ operation, reason }) => [operation, reason]));
}

/** What changes for the tools. Make both with `previewCatalog`, which does not refuse stale settings. */
export function compareCatalogs(before: Catalog, after: Catalog, countTokens?: (text: string) => number): Comparison {
  // Most tools read the same in both versions.
  const count = countTokens && memoize(countTokens);
  const countTool = count && oncePer((tool: Tool) => count(modelText(advertise(tool))));
  const tokensOf = (tools: Tool[]) =>
    countTool && { tokens: tools.reduce((total, tool) => total + countTool(tool), 0) };
  const apiVersion = ({ title, version, tools }: Catalog): ApiVersion => ({
    title,
    version,
    tools: tools.length,
    ...tokensOf(tools),
  });
  const toolVersion = (tool: Tool): ToolVersion => ({
    name: tool.name,
    key: tool.operation.key,
    safe: tool.operation.safe,
    ...tokensOf([tool]),
  });

  const { matches, removed, added } = matchCatalogs(before, after);
  const guesses = nearMatches(removed, added);
  const nearOf = new Map(
    guesses.flatMap(({ before, after }) => [
      [before, after],
      [after, before],
    ]),
  );
  const [oldReasons, newReasons] = [reasonsIn(before), reasonsIn(after)];
  const tools: ToolChange[] = [];
  const compared: ComparedTool[] = [];

  function report(old: Listed | undefined, now: Listed | undefined, changes: Change[]): void {
    const [was, tool, near] = [old?.tool, now?.tool, nearOf.get((old ?? now) as Listed)];
    tools.push({
      status: was && tool ? 'changed' : tool ? 'added' : 'removed',
      name: ((tool ?? was) as Tool).name,
      ...marksOf(changes),
      ...(was && { before: toolVersion(was) }),
      ...(tool && { after: toolVersion(tool) }),
      changes: worstFirst(changes.map(inOneLine), ({ message }) => message),
      ...(near && { near: { name: near.tool?.name ?? near.operation.rawName, key: near.key } }),
    });
  }

  function reportAlone(old: Listed | undefined, now: Listed | undefined): void {
    if (now?.tool) {
      const reason = oldReasons.get(old?.operation);
      const message = reason
        ? `no longer left out. Until now: ${reason}`
        : `a new ${now.operation.safe ? 'read' : 'write'}`;
      report(old, now, [change('added', message, { widens: true, before: reason })]);
    } else if (old?.tool) {
      const reason = newReasons.get(now?.operation);
      report(old, now, [
        change('removed', reason ? `now left out: ${reason}` : 'the operation is gone', {
          breaks: true,
          after: reason,
        }),
      ]);
    }
  }

  for (const { before: old, after: now, sameRequest } of matches) {
    if (old.tool && now.tool) {
      const changes = toolChanges(old.tool, now.tool, sameRequest);
      compared.push({ was: old.tool, tool: now.tool, changes });
      if (changes.length > 0) report(old, now, changes);
    } else reportAlone(old, now);
  }
  for (const old of removed) reportAlone(old, undefined);
  for (const now of added) reportAlone(undefined, now);

  const successors = new Map([...matches, ...guesses].map(({ before, after }) => [before.operation, after.operation]));
  return {
    before: apiVersion(before),
    after: apiVersion(after),
    tools: worstFirst(tools, ({ name, status }) => `${name} ${status}`),
    leftOut: added
      .filter(({ tool }) => !tool)
      .map(({ key, operation }) => ({
        name: operation.rawName,
        key,
        safe: operation.safe,
        reason: newReasons.get(operation) ?? '',
      }))
      .sort((a, b) => (a.key < b.key ? -1 : 1)),
    staleSettings: worstFirst(
      staleSettings(before, after, successors, compared).map(inOneLine),
      ({ message }) => message,
    ),
    widerAccess: sourceWidening(before, after).map((line) => oneLine(line, MAX_MESSAGE)),
  };
}
