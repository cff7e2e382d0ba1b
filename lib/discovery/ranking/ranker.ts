import { append } from '../../base/group-by.ts';
import type { Tool } from '../../mapping/catalog.ts';
import type { SearchOptions } from '../meta-call.ts';
import { CANDIDATES } from './clause-matches.ts';
import { createIdGraph } from './id-graph.ts';
import { type Profile, readProfiles } from './profile.ts';
import { rankSteps } from './steps.ts';
import { readTask } from './task.ts';
import { createTextIndex } from './text-index.ts';
import { createTerms } from './words.ts';

const DEFAULT_LIMIT = 5;
const MAX_QUERY_LENGTH = 1000;

export type Ranker = (query: string, options: SearchOptions) => Tool[];

/** Ranks the tools that a task needs: those that match its words, and those that return the ids which these take. */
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
  const vocabulary = {
    index,
    isKind: graph.isKind,
    writeVerbs: new Set(
      profiles.flatMap(({ intent, verb, actions }) => (intent === 'read' ? [] : [verb, ...actions.slice(0, 1)])),
    ),
    readVerbs: new Set(profiles.flatMap(({ intent, actions }) => (intent === 'read' ? actions.slice(0, 1) : []))),
  };

  return (query, { limit = DEFAULT_LIMIT, namespace, allows }) => {
    const count = Math.min(limit, CANDIDATES);
    const text = query.trim().slice(0, MAX_QUERY_LENGTH);
    const permits = ({ tool }: Profile) =>
      (namespace === undefined || tool.catalog.settings.namespace === namespace) && (allows?.(tool) ?? true);
    const exact = labelled.get(text)?.filter(permits) ?? [];
    const steps = rankSteps(readTask(text, vocabulary), { profiles, index, graph, allows: permits });
    return [...new Set([...exact, ...steps])].slice(0, count).map(({ tool }) => tool);
  };
}
