import { listApis, readVersion } from '../apis/autosave.ts';
import { isCurated, type Version } from '../apis/list.ts';
import { engine } from '../engine/engine.ts';
import { endpointsOf, useEndpoints } from '../state/endpoints.ts';

/** Gives the worker the version that a review compares with, unless it has it as it was last saved. */
export async function provideEarlier(id: string, version?: Version): Promise<void> {
  const { savedAt } = (await listApis()).flatMap(({ versions }) => versions).find((entry) => entry.id === id) ?? {};
  if (version || !(await engine().hasEarlier(id, savedAt)))
    await engine().loadEarlier(id, savedAt, version ?? (await readVersion(id)));
}

/** `next` with what must wait unticked, and the review that says so. The worker must have loaded its text. */
export async function withReview(previous: Version, next: Version, hasOwnSettings: boolean): Promise<Version> {
  const { id } = previous.draft;
  const { draft, overlays, settings } = next;
  const open = previous.review?.isFinished ? undefined : previous.review;
  const since = open?.since ?? id;
  // Now, while the worker still has the previous text parsed.
  await provideEarlier(since, open ? undefined : previous);
  const isServed = endpointsOf(useEndpoints.getState().endpoints, previous.project).length > 0;
  // Someone who has chosen nothing, and serves nothing, is only looking at the document.
  if (!isCurated(previous) && !isServed) return { ...next, review: { since, waiting: {}, added: [] } };

  const { settings: withheld, ...pending } = await engine().withholdNew(
    { since, open, previous: open && previous },
    { revision: draft.revision, overlays, settings, hasOwnSettings },
  );
  return { ...next, settings: withheld, review: { since, ...pending } };
}
