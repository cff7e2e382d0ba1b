/** What one Catalog lets a caller do that another did not. */
import type { Catalog, Operation, PinEntry, Tool } from '../catalog.ts';
import { operationSettings } from '../context.ts';
import { routeShape } from './patterns.ts';

export interface LostPin {
  tool: Tool;
  entry: PinEntry;
  /** Set when the argument is still kept from the caller, but is sent with another value. */
  isChanged: boolean;
}

/** Finds an operation's tool in another version of its document, where its placeholders may have other names. */
export function counterpartIn({ tools }: Catalog): (operation: Operation) => Tool | undefined {
  const byKey = new Map(tools.map((tool) => [tool.operation.key, tool]));
  // The raw name keeps apart two operations whose routes differ in names alone.
  const identity = ({ key, rawName, source }: Operation) => `${routeShape(key)} ${source.operationId ? rawName : ''}`;
  const byShape = new Map(tools.map((tool) => [identity(tool.operation), tool]));
  return (operation) => byKey.get(operation.key) ?? byShape.get(identity(operation));
}

function hasPins({ catalog: { settings }, operation }: Tool): boolean {
  const both = [settings, operationSettings(settings, operation)];
  return both.some(({ fixed = {}, omit = [] }) => omit.length + Object.keys(fixed).length > 0);
}

function lostPins(before: Tool, tool: Tool): LostPin[] {
  if (!hasPins(before)) return [];
  const [old, kept] = [before.pins().applied, tool.pins().applied];
  const inForce = old.filter((entry) => old.find(({ key }) => key === entry.key) === entry);
  return inForce.flatMap((entry) => {
    // An entry for `body` covers `body.team`.
    const now = kept.find(({ key }) => `${entry.key}.`.toLowerCase().startsWith(`${key}.`.toLowerCase()));
    const isSame = JSON.stringify(now?.pin) === JSON.stringify(entry.pin);
    const isCovered = now?.pin.kind === 'omit' && entry.pin.kind === 'omit';
    return isSame || isCovered ? [] : [{ tool, entry, isChanged: now !== undefined }];
  });
}

export function widening(before: Catalog, after: Catalog): { added: Tool[]; lost: LostPin[] } {
  const earlier = counterpartIn(before);
  const pairs = after.tools.map((tool) => ({ tool, was: earlier(tool.operation) }));
  return {
    added: pairs.flatMap(({ tool, was }) => (was ? [] : tool)),
    lost: pairs.flatMap(({ tool, was }) => (was ? lostPins(was, tool) : [])),
  };
}

/** The names of the tools, under what each item says of its tool. */
export function toolsBy<T extends { tool: Tool }>(items: T[], describe: (item: T) => string): [string, string[]][] {
  const groups = new Map<string, string[]>();
  for (const item of items) {
    const text = describe(item);
    if (!groups.get(text)?.push(item.tool.name)) groups.set(text, [item.tool.name]);
  }
  return [...groups];
}
