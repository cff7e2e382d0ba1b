import { type Chances, likeliest, raise, STEEPNESS, toChances } from './chances.ts';
import { type Context, matchClause } from './clause-matches.ts';
import type { Need } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Mention } from './mentions.ts';
import type { Profile } from './profile.ts';
import { type Clues, detailsAfter, findersOf, partsOf, sourcesOf } from './sources.ts';
import type { Task } from './task.ts';

/** How many likely operations have their ids traced, and how many ids of each. */
const TRACED = { operations: 5, needs: 6 };
const CHANCE = { precursor: 0.8, finder: 0.85, anyFinder: 0.35, part: 0.55, details: 0.35, perHop: [1, 0.6] };
/** How likely it is that an id has to be fetched first. */
const URGENCY = { opaque: 0.9, spoken: 0.5, other: 0.25, optional: 0.4 };

/** The best match of each clause, then the other operations by the chance that the task needs them. */
export function rankSteps(task: Task, context: Context): Profile[] {
  const chances: Chances = new Map();
  const leaders: Profile[] = [];
  const atHand = new Set(task.given);
  const spoken = spokenKinds(task, context);
  for (const clause of task.clauses) {
    const found = matchClause(clause, context);
    if (!found) {
      if (clause.intent === 'read' && clause.mentions.length > 0) raise(chances, anyFinder(context), CHANCE.anyFinder);
      continue;
    }
    const personal = clause.concepts.some(({ term }) => term === PERSONAL);
    const clues: Clues = { ...context, ...found, mentions: task.mentions, spoken, personal };
    let frontier = found.matched;
    raise(chances, frontier);
    for (const hop of CHANCE.perHop) {
      frontier = traceIds(frontier, clues, atHand);
      raise(chances, frontier, hop);
    }
    for (const mention of clause.mentions) lookUp(mention, chances, clues);
    if (found.leader.intent === 'create') atHand.add(found.leader.actions.at(-1) ?? '');
    leaders.push(found.leader);
  }
  return [...leaders, ...likeliest(chances).map(([profile]) => profile)];
}

function spokenKinds({ clauses, mentions }: Task, { graph }: Context): Set<string> {
  const said = clauses.flatMap(({ concepts }) => concepts.flatMap(({ forms }) => [...forms.keys()]));
  return new Set([...said, ...mentions.flatMap(({ kinds }) => [...kinds.keys()])].filter(graph.isKind));
}

/** A question about a name, in words that the API lacks, can still start with a search for that name. */
function anyFinder({ graph, allows }: Context): Chances {
  return new Map(graph.finders.filter(allows).map((profile) => [profile, profile.finder]));
}

function lookUp(mention: Mention, chances: Chances, clues: Clues): void {
  raise(chances, toChances(partsOf(mention, clues)), CHANCE.part);
  if (mention.personal) return;
  const finders = findersOf(mention, chances, clues);
  raise(chances, toChances(finders), CHANCE.finder);
  if (clues.leader.intent === 'read') raise(chances, toChances(detailsAfter(finders, clues)), CHANCE.details);
}

/** One step back: the chances of the operations that must come before these. */
function traceIds(consumers: Chances, clues: Clues, atHand: Set<string>): Chances {
  const before: Chances = new Map();
  for (const [consumer, chance] of likeliest(consumers).slice(0, TRACED.operations)) {
    const precursors = clues.graph.precursors(consumer).filter(clues.allows);
    raise(before, toChances(precursors.map((profile) => ({ profile, score: 1 }))), chance * CHANCE.precursor);
    const needs = clues.graph.needs(consumer).filter((need) => urgencyOf(need, clues, atHand) > 0);
    const distinct = needs.filter(
      (need, at) => !needs.slice(0, at).some(({ kinds }) => kinds.at(-1) === need.kinds.at(-1)),
    );
    for (const need of distinct.slice(0, TRACED.needs)) {
      const sources = toChances(sourcesOf(consumer, need, clues), STEEPNESS.source);
      raise(before, sources, chance * urgencyOf(need, clues, atHand));
    }
  }
  return before;
}

function urgencyOf({ kinds, required, opaque }: Need, { spoken }: Clues, atHand: Set<string>): number {
  if (kinds.some((kind) => atHand.has(kind))) return 0;
  const isSpoken = kinds.some((kind) => spoken.has(kind));
  if (!required && !isSpoken) return 0;
  const unknown = isSpoken ? URGENCY.spoken : URGENCY.other;
  return (required ? 1 : URGENCY.optional) * (opaque ? URGENCY.opaque : unknown);
}
