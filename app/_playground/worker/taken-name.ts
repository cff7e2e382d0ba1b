import type { Catalog } from '../../../lib/mapping/catalog.ts';
import { operationSettings } from '../../../lib/mapping/context.ts';
import { previewCatalog } from '../../../lib/mapping/create-catalog.ts';
import { REMEDIES } from '../../../lib/mapping/diagnostics.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { session } from './session.ts';

function takings({ earlyDiagnostics }: Catalog) {
  return earlyDiagnostics.filter(({ code }) => code === 'name-taken');
}

function chosenName({ settings, operations }: Catalog, key: string | undefined): string | undefined {
  const operation = operations.find((each) => each.key === key);
  return operation && operationSettings(settings, operation).name;
}

/**
 * Why edited settings may not rename a tool. Unticked operations keep their names too, since they can be ticked again.
 * A clash that came with a link or a config is left to Checks, so that it does not block other edits.
 */
export function takenName({ include, exclude, readOnly, ...settings }: Settings): string | undefined {
  if (!settings.rename && !Object.values(settings.operations ?? {}).some(({ name }) => name)) return undefined;
  const { source, candidates } = session();
  const known = new Set(takings(candidates.catalog).map(({ operation }) => operation));
  const edited = previewCatalog(source.document, { ...settings, unsupported: 'skip' });
  const fresh = takings(edited).filter(({ operation }) => !known.has(operation));
  // When two have chosen one name, each is said to take it. Blame the one that was just edited.
  const isEdited = (key?: string) => chosenName(edited, key) !== chosenName(candidates.catalog, key);
  const taking = fresh.find(({ operation }) => isEdited(operation)) ?? fresh[0];
  return taking && `${taking.message} ${REMEDIES['name-taken']}`;
}
