/** Writes `toolwright.lock`: a sorted line for each tool, so that a pull request shows what is being accepted. */
import { Document, isCollection, isScalar, visit } from 'yaml';
import { tally } from '../../base/group-by.ts';
import {
  impliedName,
  impliesRead,
  LOCK_VERSION,
  type LockFile,
  type WrittenSource,
  type WrittenTool,
} from './lock-file.ts';
import type { LockedTool } from './record.ts';

const HEADER = `# The tools as last reviewed. Any other operation is withheld until \`toolwright lock\` accepts it.
# Toolwright writes this file. Commit it with the config.
`;

const unlessEmpty = (texts: string[]) => (texts.length > 0 ? texts.toSorted() : undefined);

function writtenTool(tool: LockedTool, namespace: string | undefined, server: string): WrittenTool {
  const { key, operationId, name, safe, pins } = tool;
  const keysOf = (test: (pin: LockedTool['pins'][number]) => unknown) =>
    unlessEmpty(pins.filter(test).map((pin) => pin.key));
  return {
    id: operationId,
    name: name === impliedName(operationId, namespace) ? undefined : name,
    effect: safe === impliesRead(key) ? undefined : safe ? 'read' : 'write',
    tags: unlessEmpty(tool.tags),
    fixed: keysOf(({ kind }) => kind === 'fixed'),
    omit: keysOf(({ kind }) => kind === 'omit'),
    undeclared: keysOf(({ undeclared }) => undeclared),
    hidden: unlessEmpty(tool.hidden),
    server: tool.server === server ? undefined : tool.server,
  };
}

/** By code unit, which is the same in every locale. */
function sortedBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...items].sort((a, b) => (keyOf(a) < keyOf(b) ? -1 : Number(keyOf(a) > keyOf(b))));
}

function writtenSource(source: LockFile[number]): WrittenSource {
  const { document, namespace, naming } = source;
  const tools = sortedBy(source.tools, ({ key }) => key.replace(/^(\S+) (.*)/s, '$2 $1'));
  const [[server] = ['/']] = [...tally(tools.map((tool) => tool.server))].sort((a, b) => b[1] - a[1]);
  const excluded = sortedBy(source.excluded, ([entry]) => entry).map(([entry, marks]) => [entry, marks.join(' ')]);
  return {
    document,
    namespace,
    server,
    tokenOrigins: unlessEmpty(source.tokenOrigins),
    signInOrigins: source.signInOrigins,
    naming,
    restrictions: unlessEmpty(source.restrictions),
    excluded: excluded.length > 0 ? Object.fromEntries(excluded) : undefined,
    tools: Object.fromEntries(tools.map((tool) => [tool.key, writtenTool(tool, namespace, server)])),
  };
}

/** How many nodes stand above a tool's own. */
const TOOL_DEPTH = 8;

export function lockText(lock: LockFile): string {
  const sources = sortedBy(lock, ({ namespace = '', document }) => `${namespace} ${document}`).map(writtenSource);
  const yaml = new Document({ version: LOCK_VERSION, sources }, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(yaml, (_, node, { length }) => {
    if (isCollection(node) && length >= TOOL_DEPTH) node.flow = true;
    if (isScalar(node) && String(node.value).includes('\n')) node.type = 'QUOTE_DOUBLE';
  });
  const oneLineEach = { lineWidth: 0, blockQuote: false, doubleQuotedMinMultiLineLength: Number.POSITIVE_INFINITY };
  return HEADER + yaml.toString({ ...oneLineEach, flowCollectionPadding: false });
}
