/** `toolwright.lock`: its format, and how it is read. */

import * as z from 'zod';
import { groupBy } from '../../base/group-by.ts';
import { objectOf } from '../../base/json.ts';
import { parseText } from '../../document/parse.ts';
import { parseWith } from '../../settings/schema.ts';
import { methodOf, pairBy } from '../matching/match-operations.ts';
import { SAFE_METHODS } from '../operations.ts';
import type { LockedSource, LockedTool } from './record.ts';

export const LOCK_VERSION = 1;

const texts = z.array(z.string()).optional();

/** A key is left out where the route, the id or the source implies it. */
const toolSchema = z.strictObject({
  id: z.string().optional(),
  name: z.string().regex(/^\S+$/).optional(),
  effect: z.enum(['read', 'write']).optional(),
  tags: texts,
  fixed: texts,
  omit: texts,
  undeclared: texts,
  hidden: texts,
  server: z.string().optional(),
});

const sourceSchema = z.strictObject({
  document: z.string(),
  namespace: z.string().optional(),
  server: z.string(),
  tokenOrigins: texts,
  signInOrigins: texts,
  naming: z.string(),
  restrictions: texts,
  excluded: z.record(z.string(), z.string()).optional(),
  tools: z.record(z.string().regex(/^\S+ \//), toolSchema),
});

const lockSchema = z.strictObject({ version: z.literal(LOCK_VERSION), sources: z.array(sourceSchema) });

export type WrittenTool = z.infer<typeof toolSchema>;
export type WrittenSource = z.infer<typeof sourceSchema>;

/** What tells the sources of a config apart. */
export type SourceLabel = Pick<WrittenSource, 'document' | 'namespace'>;
export type LockFile = (SourceLabel & LockedSource)[];

export const impliesRead = (key: string) => SAFE_METHODS.has(methodOf({ key }));

export function impliedName(id: string | undefined, namespace: string | undefined): string | undefined {
  return id && (namespace ? `${namespace}_` : '') + id.replace(/[^\w-]/g, '_');
}

function readTool(key: string, written: WrittenTool, source: WrittenSource): LockedTool {
  const { id, effect, tags = [], undeclared = [], hidden = [], server = source.server } = written;
  const name = written.name ?? impliedName(id, source.namespace);
  if (!name) throw new Error(`${key} has neither an id nor a name.`);
  const pins = (['omit', 'fixed'] as const).flatMap((kind) =>
    (written[kind] ?? []).map((entry) => ({ key: entry, kind, undeclared: undeclared.includes(entry) })),
  );
  const safe = effect ? effect === 'read' : impliesRead(key);
  return { key, operationId: id, name, safe, tags, pins, hidden, server };
}

function readSource(source: WrittenSource): LockFile[number] {
  const { document, namespace, naming, tokenOrigins = [], signInOrigins, restrictions = [] } = source;
  const tools = Object.entries(source.tools).map(([key, tool]) => readTool(key, tool, source));
  const [repeated] = [...groupBy(tools, ({ name }) => name)].find(([, group]) => group.length > 1) ?? [];
  if (repeated) throw new Error(`Two tools are called ${repeated}.`);
  const excluded = Object.entries(source.excluded ?? {}).map(
    ([entry, marks]) => [entry, marks.split(' ').filter(Boolean)] as [string, string[]],
  );
  return { document, namespace, tools, naming, tokenOrigins, signInOrigins, excluded: new Map(excluded), restrictions };
}

export class NewerLockError extends Error {}

/** Throws for anything but a whole lock of a known version. */
export async function parseLock(text: string): Promise<LockFile> {
  const conflict = text.split('\n').findIndex((line) => /^\uFEFF?([<=>|])\1{6}(\s|$)/.test(line));
  if (conflict >= 0) throw new Error(`Line ${conflict + 1} marks a merge conflict.`);
  if (text.trim() === '') throw new Error('It is empty.');
  // Read as a config is, so that a repeated key is reported and a hash such as `123e45` stays text.
  const { value, diagnostics } = await parseText(text, { isText: (path) => path.length > 1 });
  const { version } = objectOf(value);
  if (typeof version === 'number' && version > LOCK_VERSION) {
    throw new NewerLockError(`It has version ${version}, and this Toolwright reads version ${LOCK_VERSION}.`);
  }
  const repeated = diagnostics.find(({ code }) => code === 'duplicate-key');
  if (repeated) throw new Error(repeated.message);
  return parseWith(lockSchema, value).sources.map(readSource);
}

/** Under a lock that does not know a source, all of its tools wait. */
export const NOTHING_REVIEWED: LockedSource = {
  tools: [],
  naming: '',
  tokenOrigins: [],
  excluded: new Map(),
  restrictions: [],
};

/** The record of each source. A wrong guess opens nothing, since each tool must still match its own record. */
export function recordsFor(lock: LockFile, labels: SourceLabel[]): LockedSource[] {
  const places = (all: SourceLabel[]) => {
    const groups = groupBy(all, ({ namespace, document }) => `${namespace} ${document}`);
    return new Map([...groups].flatMap(([label, group]) => group.map((each, at) => [each, `${label} ${at}`] as const)));
  };
  const known = new Map([...places(lock), ...places(labels)]);
  const { pairs } = pairBy<SourceLabel, LockFile[number], SourceLabel>(lock, labels, [
    (label) => known.get(label),
    ({ namespace }) => namespace,
    ({ document }) => document,
    () => 'the only one left',
  ]);
  return labels.map((label) => pairs.find(({ after }) => after === label)?.before ?? NOTHING_REVIEWED);
}
