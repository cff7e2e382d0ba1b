import { someOf } from '../base/wording.ts';
import { digestOf, type Overlaid } from '../document/overlay/overlay.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { earlierTools } from '../mapping/matching/match-catalogs.ts';
import { schemaChanges } from './schema-changes.ts';

interface Version {
  catalog: Catalog;
  loaded: { overlaid?: Overlaid };
}

const actionsOf = ({ loaded }: Version) =>
  loaded.overlaid?.overlays.flatMap(({ actions }) => actions.map(({ fields }) => digestOf(fields))) ?? [];

/**
 * An argument that an API adds does not widen access, but one that an overlay no longer hides does. A Catalog cannot
 * tell them apart, so once an overlay has lost an action, every new argument counts. It gives a line for each tool.
 */
export function returnedArguments(before: Version, after: Version): string[] {
  const kept = new Set(actionsOf(after));
  if (actionsOf(before).every((digest) => kept.has(digest))) return [];
  const earlier = earlierTools(before.catalog, after.catalog);
  return after.catalog.tools.flatMap((tool) => {
    const was = earlier.get(tool.operation);
    const changes = was ? schemaChanges(was.plan(), tool.plan(), new Map()) : [];
    const gained = changes.filter(({ kind }) => kind === 'argument-added' || kind === 'argument-renamed');
    const names = gained.map(({ argument }) => `\`${argument}\``);
    return names.length > 0 ? `an overlay changed, and ${tool.name} now takes ${someOf(names)}` : [];
  });
}
