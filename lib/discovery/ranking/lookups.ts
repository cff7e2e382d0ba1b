// The reads that a task needs first, to find the ids of the things that it speaks of.

import type { IdGraph, IdInput } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import { addEvidence, type Probabilities, type Scored, toProbabilities } from './scoring.ts';
import type { Clause, Task } from './task.ts';

const MAX_SOURCES = 4;
const MAX_KINDS = 8;
/** How many of a clause's matches have their ids traced, and how many ids of each. */
const TRACED = { operations: 5, ids: 6 };
/** The highest probability of a lookup that is ranked for each reason. */
const PROBABILITY = { linked: 0.8, mentionedId: 0.8, otherId: 0.4, search: 0.55, remainder: 0.6, contents: 0.6 };
/** What each sign adds to a read's score as the source of an id. */
const EVIDENCE = { any: 0.1, listOperation: 0.8, searchForName: 2, own: 0.6, caller: 1.5, withinMentioned: 0.8 };
/** The factor on a source's score for each id of its own that the task says nothing of. */
const EXTRA_ID = 0.3;
/** The confidence that a search returns a named thing of no stated kind. */
const ANY_SEARCH = 0.3;
/** The part of its weight that a word keeps when the best match has it. */
const EXPLAINED = 0.7;
/** Lower than for matches of words, since several reads often return the same id. */
const SOURCE_EXPONENT = 2;

/** What is left of a clause for a lookup to explain: "now playing" in "save the song now playing". */
export function remainderOf({ verb, concepts }: Clause, best: Profile): Clause {
  const explained = [...best.title, ...best.segments.flatMap(({ terms }) => terms)];
  const weighed = concepts
    .filter(({ term }) => term !== verb)
    .map((concept) =>
      explained.some((term) => concept.forms.has(term)) ? { ...concept, weight: concept.weight * EXPLAINED } : concept,
    );
  return { intent: 'read', verb: '', concepts: weighed };
}

/** Returns a function that gives the lookups for a clause, from its matches and the reads that match its remainder. */
export function createLookups(task: Task, graph: IdGraph, allows: (profile: Profile) => boolean) {
  const said = task.clauses.flatMap(({ concepts }) => concepts.flatMap(({ forms }) => [...forms.keys()]));
  const mentioned = [...new Set(said)].filter(graph.isKind).slice(0, MAX_KINDS);
  const personal = said.includes(PERSONAL);

  function likeliest(scored: Scored[]): Probabilities {
    const sorted = scored
      .filter(({ profile, score }) => score > 0 && allows(profile))
      .sort((a, b) => b.score - a.score);
    const distinct = sorted.filter(({ profile }, at) => sorted.findIndex((other) => other.profile === profile) === at);
    return toProbabilities(distinct.slice(0, MAX_SOURCES), SOURCE_EXPONENT);
  }

  function sourcesOf(consumer: Profile, { kinds, listOperation }: IdInput): Scored[] {
    const producers = (kinds.length > 0 ? kinds : mentioned).flatMap(graph.producers);
    if (listOperation) producers.push({ profile: listOperation, confidence: 1 });
    return producers.flatMap(({ profile, confidence }) => {
      if (profile === consumer || profile.tool.catalog !== consumer.tool.catalog) return [];
      // A source may take ids of its own. Those that the consumer takes too cost nothing more.
      const extra = profile.owners.filter((kind) => !consumer.owners.includes(kind) || kinds.includes(kind));
      const isWithinMentioned =
        extra.length > 0 && extra.every((kind) => mentioned.includes(kind) && !kinds.includes(kind));
      // What is created under a user's id is mostly the caller's own.
      const givesCaller = consumer.intent === 'create' && profile.segments.at(-1)?.terms[0] === PERSONAL;
      const evidence =
        EVIDENCE.any +
        (profile === listOperation ? EVIDENCE.listOperation : 0) +
        (task.hasName ? EVIDENCE.searchForName * profile.searchScore : 0) +
        (profile.personal && personal ? EVIDENCE.own : 0) +
        (givesCaller ? EVIDENCE.caller : 0) +
        (isWithinMentioned ? EVIDENCE.withinMentioned : 0);
      return { profile, score: evidence * confidence * (isWithinMentioned ? 1 : EXTRA_ID ** extra.length) };
    });
  }

  const finders = [
    ...mentioned.flatMap(graph.producers),
    ...graph.searches.map((profile) => ({ profile, confidence: ANY_SEARCH })),
  ];
  const searches = finders.map(({ profile, confidence }) => ({
    profile,
    score: confidence * profile.searchScore * 0.7 ** profile.segments.length,
  }));

  return (matches: Probabilities, reads: Scored[]): Probabilities => {
    const lookups: Probabilities = new Map();
    addEvidence(lookups, toProbabilities(reads), PROBABILITY.remainder);
    for (const [consumer, probability] of [...matches].slice(0, TRACED.operations)) {
      const linked = graph.linkedFrom(consumer).map((profile) => ({ profile, score: 1 }));
      addEvidence(lookups, likeliest(linked), probability * PROBABILITY.linked);
      // "Close an issue" asks how, not which: its places go to other readings of its words.
      if (!task.needsLookup) continue;
      // To remove "the second entry", one reads what is there.
      const contents = consumer.intent === 'delete' && !consumer.item && graph.readBeside(consumer);
      if (contents)
        addEvidence(lookups, likeliest([{ profile: contents, score: 1 }]), probability * PROBABILITY.contents);
      for (const id of graph.idInputs(consumer).slice(0, TRACED.ids)) {
        const isMentioned = id.kinds.some((kind) => mentioned.includes(kind));
        addEvidence(
          lookups,
          likeliest(sourcesOf(consumer, id)),
          probability * (isMentioned ? PROBABILITY.mentionedId : PROBABILITY.otherId),
        );
      }
    }
    if (task.hasName) addEvidence(lookups, likeliest(searches), PROBABILITY.search);
    return lookups;
  };
}
