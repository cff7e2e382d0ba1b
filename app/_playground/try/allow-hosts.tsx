import { useEffect, useState } from 'react';
import { toast } from 'sonner';
import type { BlockedHosts } from '../../../lib/hosting/api-types.ts';
import { ApiError, callApi } from '../state/api.ts';
import { useLaunchToken } from '../state/launch-token.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { showError } from '../ui/toast.ts';

/** Offers to open the egress guard for the origins that it would refuse, if this browser holds the launch token. */
export function AllowHosts({ origins }: { origins: readonly string[] }) {
  const token = useLaunchToken((state) => state.token);
  const [blocked, setBlocked] = useState<string[]>([]);
  const [asking, setAsking] = useState<string>();
  const listed = origins.join(' ');

  useEffect(() => {
    setBlocked([]);
    if (!token || !listed) return;
    const abort = new AbortController();
    const request = { method: 'POST', token, body: { origins: listed.split(' ') }, signal: abort.signal };
    callApi<BlockedHosts>('/api/hosts/check', request).then(
      (answer) => setBlocked(answer.blocked),
      (error) => {
        // The launch token is from an earlier run of the server. Any other failure shows when the call itself is made.
        if (error instanceof ApiError && error.code === 'forbidden') useLaunchToken.setState({ token: undefined });
      },
    );
    return () => abort.abort();
  }, [token, listed]);

  async function allow(host: string) {
    setAsking(undefined);
    await callApi('/api/hosts/allow', { method: 'POST', token, body: { host } });
    setBlocked((hosts) => hosts.filter((other) => other !== host));
    toast.success(`${host} is allowed until the server stops.`);
  }

  if (blocked.length === 0) return null;
  return (
    <>
      <Notice
        tone="warn"
        actions={blocked.map((host) => (
          <Button key={host} small onClick={() => setAsking(host)}>
            Allow {host}
          </Button>
        ))}
      >
        The server reaches public addresses only, unless you allow another.
      </Notice>
      {asking && (
        <Dialog
          title={`Allow ${asking}?`}
          description={`Until it stops, this server may send requests to ${asking}, for any endpoint on it. Allow it only if that is an API of yours, and you trust the open document.`}
          onClose={() => setAsking(undefined)}
          footer={
            <>
              <Button onClick={() => setAsking(undefined)}>Cancel</Button>
              <Button variant="primary" onClick={() => allow(asking).catch(showError)}>
                Allow
              </Button>
            </>
          }
        />
      )}
    </>
  );
}
