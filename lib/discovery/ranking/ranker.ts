import { append } from '../../base/group-by.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { DEFAULT_HITS, type SearchOptions } from '../meta-call.ts';
import { createIdGraph } from './id-graph.ts';
import { createLookups, remainderOf } from './lookups.ts';
import { type Profile, readProfiles } from './profile.ts';
import { addEvidence, CANDIDATES, matchClause, type Probabilities, toProbabilities } from './scoring.ts';
import { readTask } from './task.ts';
import { createTextIndex } from './text-index.ts';
import { createTerms } from './words.ts';

const MAX_QUERY_LENGTH = 1000;
/** Quotes around a whole query do not make it the name of a thing. */
const ALL_QUOTED = /^(["'`])([^"'`]+)\1$/;

export type Ranker = (query: string, options: SearchOptions) => Tool[];

/** Ranks the tools that a task needs: the best match of each clause, then other matches and lookups by probability. */
export function createRanker(tools: Tool[]): Ranker {
  const terms = createTerms();
  const profiles = readProfiles(tools, terms);
  const graph = createIdGraph(profiles, terms);
  const index = createTextIndex(profiles, terms, graph.mainKinds);
  // A query that is exactly a tool's name, route or title finds that tool first.
  const labelled = new Map<string, Profile[]>();
  for (const profile of profiles) {
    const { name, operation } = profile.tool;
    for (const label of [name, operation.rawName, operation.key, operation.path, profile.heading]) {
      if (label) append(labelled, label, profile);
    }
  }

  return (query, { limit = DEFAULT_HITS, namespace, allows }) => {
    const text = query.trim().slice(0, MAX_QUERY_LENGTH).replace(ALL_QUOTED, '$2');
    const permits = ({ tool }: Profile) =>
      (namespace === undefined || tool.catalog.settings.namespace === namespace) && (allows?.(tool) ?? true);
    const task = readTask(text, index);
    const lookupsFor = createLookups(task, graph, permits);
    const first = labelled.get(text)?.filter(permits) ?? [];
    const ranked: Probabilities = new Map();
    for (const clause of task.clauses) {
      const scored = matchClause(clause, profiles, index, permits);
      if (scored.length === 0 && clause.intent !== 'read') continue;
      const best = scored[0]?.profile;
      if (best) first.push(best);
      const isLookup = (other: Profile) => other.intent === 'read' && other !== best && permits(other);
      const reads = best && task.needsLookup ? matchClause(remainderOf(clause, best), profiles, index, isLookup) : [];
      const matches = toProbabilities(scored);
      addEvidence(ranked, matches);
      addEvidence(ranked, lookupsFor(matches, reads));
    }
    const others = [...ranked].sort((a, b) => b[1] - a[1]).map(([profile]) => profile);
    return [...new Set([...first, ...others])].slice(0, Math.min(limit, CANDIDATES)).map(({ tool }) => tool);
  };
}
