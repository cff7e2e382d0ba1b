/** Letting an endpoint's callers sign in, and the OAuth apps that this takes. */
import { type FormEvent, useEffect, useState } from 'react';
import { toast } from 'sonner';
import type { Features, SignInInfo } from '../../../lib/hosting/api-types.ts';
import { useEngine } from '../engine/use-engine.ts';
import { ClientFields } from '../sign-in/client-fields.tsx';
import { callApi } from '../state/api.ts';
import type { Endpoint } from '../state/endpoints.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { hostsOf } from '../ui/hosts.ts';
import { Section } from '../ui/section.tsx';
import { useAction } from '../ui/use-action.ts';
import { putOAuthClient, signEveryoneOut } from './endpoint-requests.ts';

const WAYS = { header: 'In the config', signIn: 'Callers sign in' };
const HINTS = {
  header: 'Your client sends them with each call. None is stored.',
  signIn: 'Each person signs in as themselves, and this server keeps their credential, encrypted.',
};
const NO_CLIENT = { clientId: '', clientSecret: '' };

export function CredentialChoice({ signIn, onChange }: { signIn: boolean; onChange(signIn: boolean): void }) {
  const { value: takesCredentials } = useEngine('takesCredentials', []);
  const [isOffered, setIsOffered] = useState(false);
  useEffect(() => {
    if (!takesCredentials) return;
    callApi<Features>('/api/features').then(
      (features) => setIsOffered(features.signIn),
      () => 'Making an endpoint says that the server is down.',
    );
  }, [takesCredentials]);
  if (!takesCredentials && !signIn) return null;
  const way = signIn ? 'signIn' : 'header';
  const choice = (
    <Segmented label="Credentials" options={WAYS} value={way} onChange={(chosen) => onChange(chosen === 'signIn')} />
  );
  return <Section title="Credentials" hint={HINTS[way]} actions={(isOffered || signIn) && choice} />;
}

export function SignInSetup({ endpoint, signIn }: { endpoint: Endpoint; signIn: SignInInfo }) {
  const [isSure, setIsSure] = useState(false);
  const [, run] = useAction();
  async function signOut(): Promise<void> {
    setIsSure(false);
    await signEveryoneOut(endpoint);
    toast.success('Everyone is signed out.');
  }
  return (
    <>
      {signIn.providers.map((provider) => (
        <OAuthApp
          key={`${endpoint.id} ${provider.scheme}`}
          endpoint={endpoint}
          redirectUri={signIn.redirectUri}
          {...provider}
        />
      ))}
      <div className="flex items-center gap-2 text-xs">
        <p className="flex-1 text-muted">
          {isSure && 'Each person will have to sign in again.'}
          {!isSure && signIn.providers.length === 0 && "Each person enters their own credential on this server's page."}
          {!isSure && signIn.providers.length > 0 && 'Anyone with the URL and an account at the provider can sign in.'}
        </p>
        {isSure && (
          <Button small onClick={() => setIsSure(false)}>
            Cancel
          </Button>
        )}
        <Button
          small
          variant={isSure ? 'danger' : 'secondary'}
          // The second half of a double click is no confirmation.
          onClick={({ detail }) => (isSure && detail < 2 ? run(signOut) : setIsSure(true))}
        >
          Sign everyone out
        </Button>
      </div>
    </>
  );
}

type OAuthAppProps = SignInInfo['providers'][number] & { endpoint: Endpoint; redirectUri: string };

function OAuthApp({ endpoint, redirectUri, scheme, origins, hasClient }: OAuthAppProps) {
  const [client, setClient] = useState(NO_CLIENT);
  const [isChanging, setIsChanging] = useState(false);
  const [isBusy, run] = useAction();
  const title = `OAuth app at ${hostsOf(origins)}`;

  function save(event: FormEvent): void {
    event.preventDefault();
    run(async () => {
      const clientSecret = client.clientSecret.trim() || undefined;
      await putOAuthClient(endpoint, { scheme, clientId: client.clientId, clientSecret });
      setClient(NO_CLIENT);
      setIsChanging(false);
    });
  }

  return (
    <form aria-label={title} onSubmit={save} className="space-y-3 rounded-lg border p-3 text-xs">
      <div className="flex min-h-7 items-center gap-2">
        <h4 className="wrap-anywhere font-semibold">{title}</h4>
        <Badge tone={hasClient ? 'good' : 'warn'}>{hasClient ? 'Saved' : 'Not set'}</Badge>
        {hasClient && (
          <Button small className="ml-auto" onClick={() => setIsChanging(!isChanging)}>
            {isChanging ? 'Keep it' : 'Change'}
          </Button>
        )}
      </div>
      {(!hasClient || isChanging) && (
        <>
          <ClientFields
            redirectUri={redirectUri}
            client={client}
            onChange={(typed) => setClient({ ...client, ...typed })}
          />
          <div className="flex flex-wrap items-center gap-2">
            <p className="min-w-48 flex-1 text-muted">
              {hasClient ? 'A new client id signs everyone out.' : 'Until it is saved, people paste a token.'} The
              secret is stored encrypted, and never shown again.
            </p>
            <Button type="submit" aria-busy={isBusy}>
              Save the app
            </Button>
          </div>
        </>
      )}
    </form>
  );
}
