/** The endpoints that people give to their clients. Only a button that says so makes or changes one. */
import { useEffect } from 'react';
import { create } from 'zustand';
import { useShallow } from 'zustand/react/shallow';
import { messageOf } from '../../../lib/base/errors.ts';
import { useEngine } from '../engine/use-engine.ts';
import { settled } from '../state/edits.ts';
import { changeEndpoints, type Endpoint, endpointsOf, useEndpoints } from '../state/endpoints.ts';
import { serverIsBack } from '../state/outage.ts';
import { usePlayground } from '../state/store.ts';
import { checkEndpoint, contentOf, postEndpoint, putEndpoint, usePresence, wantedBy } from './endpoint-requests.ts';
import { type EndpointView, isGone, isOfKind, type Kind, stateOf, updateReport } from './endpoint-state.ts';

/** Kept outside the dialog, which can be closed and opened again during an upload. */
export const useHosting = create<{
  work?: 'creating' | 'updating';
  /** The id of the last endpoint that was made where there had been another. */
  successor?: string;
}>(() => ({}));

/** The open API's endpoints, or all, with their states. The server is asked now, and when the person comes back. */
export function useEndpointViews(which: 'open' | 'all' = 'open'): EndpointView[] {
  const project = usePlayground((state) => state.project);
  const content = usePlayground(useShallow(contentOf));
  const endpoints = endpointsOf(useEndpoints().endpoints, which === 'open' ? project : undefined);
  const { value: origins = [] } = useEngine('origins', []);
  const { value: documentHash } = useEngine('documentHash', endpoints.length > 0 ? [] : undefined);
  const presence = usePresence();
  const ids = endpoints.map(({ id }) => id).join(' ');
  const isAnyUnknown = endpoints.some(({ id }) => presence[id] === 'unknown');
  const goneCount = Object.values(presence).filter(isGone).length;

  // biome-ignore lint/correctness/useExhaustiveDependencies: a server that has lost Try's endpoint may have lost these too
  useEffect(() => {
    let isMounted = true;
    async function check(): Promise<void> {
      const shown = useEndpoints.getState().endpoints.filter(({ id }) => ids.includes(id));
      if (isMounted) await Promise.all(shown.map(checkEndpoint));
    }
    async function checkUntilKnown(): Promise<void> {
      while (isMounted) await serverIsBack().then(check);
    }
    void (isAnyUnknown ? checkUntilKnown() : check());
    addEventListener('focus', check);
    return () => {
      isMounted = false;
      removeEventListener('focus', check);
    };
  }, [ids, isAnyUnknown, goneCount]);

  const wanted = { ...content, documentHash, project, origins };
  return endpoints.map((endpoint) => ({ endpoint, state: stateOf(endpoint, presence[endpoint.id], wanted) }));
}

async function doing<T>(work: 'creating' | 'updating', task: () => Promise<T>): Promise<T> {
  if (useHosting.getState().work) throw new Error('An upload is still under way. Try again when it has ended.');
  useHosting.setState({ work });
  return task().finally(() => useHosting.setState({ work: undefined }));
}

const stored = (project: string) => endpointsOf(useEndpoints.getState().endpoints, project);

export function createEndpoint(kind: Kind): Promise<void> {
  return doing('creating', async () => {
    const state = await settled();
    const earlier = stored(state.project).filter((endpoint) => isOfKind(endpoint, kind));
    const { id } = await postEndpoint(state, kind.upstream, undefined, kind.signIn);
    if (earlier.length > 0) useHosting.setState({ successor: id });
    const gone = earlier.flatMap((endpoint) => (isGone(usePresence.getState()[endpoint.id]) ? endpoint.id : []));
    await changeEndpoints((endpoints) => endpoints.filter((endpoint) => !gone.includes(endpoint.id)));
  });
}

/** Updates every stale endpoint of the open API. Gives what to say, or throws it if any endpoint is left behind. */
export function updateEndpoints(): Promise<string> {
  return doing('updating', async () => {
    const state = await settled();
    const wanted = await wantedBy(state);
    const failures = new Set<string>();

    async function update(endpoint: Endpoint): Promise<EndpointView> {
      const before = stateOf(endpoint, await checkEndpoint(endpoint), wanted);
      if (before !== 'stale') return { endpoint, state: before };
      try {
        await putEndpoint(endpoint, state);
        return { endpoint, state: 'current' };
      } catch (error) {
        failures.add(messageOf(error));
        return { endpoint, state: stateOf(endpoint, await checkEndpoint(endpoint), wanted) };
      }
    }

    const { isComplete, text } = updateReport(await Promise.all(stored(state.project).map(update)));
    if (!isComplete) throw new Error([text, ...failures].join(' '));
    return text;
  });
}
