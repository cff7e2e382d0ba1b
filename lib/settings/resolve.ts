import { filterValues } from '../base/json.ts';
import { CLIENTS } from './clients.ts';
import { PRESETS, type Rules } from './presets.ts';
import type { Settings } from './schema.ts';

type WithoutDefault = 'namespace' | 'instructions' | 'baseUrl' | 'pathPrefix' | 'pageSize';

/** Settings with every default filled in, and the preset's rules. */
export type ResolvedSettings = Required<Omit<Settings, WithoutDefault | 'deprecated'>> &
  Pick<Settings, WithoutDefault> & { deprecated: Rules['deprecated']; rules: Rules };

/** Claude Code, Codex and Gemini CLI each cut a result somewhere between 40,000 and 50,000 characters. */
const RESULT_CHARS = 30_000;

export function resolveSettings(settings: Settings = {}): ResolvedSettings {
  const rules = PRESETS[settings.preset ?? 'default'];
  const chosen: Settings = filterValues(settings, (value) => value !== undefined);
  const client = CLIENTS[settings.client ?? 'any'];
  const clientCap = client.maxNameLength ?? Number.POSITIVE_INFINITY;
  return {
    preset: 'default',
    serverVariables: {},
    include: [],
    exclude: [],
    readOnly: false,
    reads: [],
    writes: [],
    confirm: 'none',
    deprecated: rules.deprecated,
    unsupported: rules.unsupported,
    rename: [],
    annotations: rules.annotations !== 'none',
    outputSchema: rules.outputSchema,
    structuredContent: rules.structuredContent,
    disclosure: rules.disclosure,
    detail: 'full',
    client: 'any',
    fixed: {},
    omit: [],
    validate: true,
    multiSegment: [],
    auth: {},
    headers: {},
    timeout: 30,
    retries: 0,
    maxResultChars: Math.min(RESULT_CHARS, client.maxResultChars ?? RESULT_CHARS),
    operations: {},
    ...chosen,
    maxNameLength: Math.min(settings.maxNameLength ?? rules.maxNameLength, clientCap),
    ...(client.readsFirstPageOnly && { pageSize: undefined }),
    // After `tool_search` a model calls what it found by name, while the other search tools are all listed.
    rules: client.refusesUnlisted ? { ...rules, searchTools: 'search-describe-call' } : rules,
  };
}
