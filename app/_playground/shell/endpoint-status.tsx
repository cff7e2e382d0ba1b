import { endpointsOf, useEndpoints } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { lazyPart } from './lazy-part.tsx';

const EndpointAlert = lazyPart(() => import('../connect/endpoint-alert.tsx'));

/** Most visits have no endpoint, and need none of the code that watches one. */
export function EndpointStatus() {
  const project = usePlayground((state) => state.project);
  const hasEndpoint = useEndpoints(({ endpoints }) => endpointsOf(endpoints, project).length > 0);
  return hasEndpoint && <EndpointAlert />;
}
