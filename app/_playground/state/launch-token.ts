import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { LaunchParameter } from '../../../lib/hosting/api-types.ts';

const PARAMETER: LaunchParameter = 'launch';

/** Proof that this browser belongs to whoever started the server. */
export const useLaunchToken = create<{ token?: string }>()(
  persist(() => ({}), { name: 'toolwright-launch', version: 1 }),
);

/** Takes the token out of the address, where it could be copied along with a link. */
export function keepLaunchToken(): void {
  const url = new URL(location.href);
  const token = url.searchParams.get(PARAMETER);
  if (!token) return;
  useLaunchToken.setState({ token });
  url.searchParams.delete(PARAMETER);
  history.replaceState(null, '', url);
}
