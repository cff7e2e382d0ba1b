import { type FormEvent, useEffect, useId, useRef, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { providersOf } from '../../../lib/call/auth/oauth-discovery.ts';
import { finishAuthorization, startAuthorization } from '../../../lib/call/auth/oauth-flows.ts';
import { OAuthError } from '../../../lib/call/auth/oauth-request.ts';
import { settled } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { AllowHosts } from '../try/allow-hosts.tsx';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { TextField } from '../ui/field.tsx';
import { hostsOf } from '../ui/hosts.ts';
import { Notice } from '../ui/notice.tsx';
import { ClientFields, type TypedClient } from './client-fields.tsx';
import { answerOf, openPopUp, redirectUriFor } from './pop-up.ts';
import { withProvider } from './provider-requests.ts';
import { keepSignIn } from './sign-ins.ts';
import type { SignInOffer } from './worker-methods.ts';

const BLOCKED = 'The browser blocked the sign-in window. Allow pop-ups for this page, and try again.';
const CLOSED =
  'The window was closed before the sign-in had finished. If it showed an error, check the client id and the redirect URI.';
const INSECURE =
  'A browser signs in only from a page on https or localhost. Open the playground there, or paste a token.';
const DENIED = 'Access was denied, so you are not signed in.';

interface Form extends TypedClient {
  scopes: string;
}

/** What was last typed for each provider of each API, for signing in again. In memory only. */
const lastForms = new Map<string, Partial<Form>>();

interface Attempt {
  offer: SignInOffer;
  origins: string[];
  form: Form;
  popUp: Window;
  signal: AbortSignal;
  onClosed(): void;
}

async function signInThrough({ offer, origins, form, popUp, signal, onClosed }: Attempt): Promise<void> {
  const state = await settled();
  const client = { clientId: form.clientId.trim(), clientSecret: form.clientSecret.trim() || undefined };
  const scopes = form.scopes.split(/\s+/).filter(Boolean);
  const redirectUri = redirectUriFor(offer.providerUrl);
  const { browser: provider } = await withProvider(state, (io) => providersOf(offer.scheme, io), signal);
  if (!provider) throw new Error('This provider has no sign-in for a browser. Paste a token instead.');
  const { url, pending } = await startAuthorization(provider, client, { scopes, redirectUri, offline: false });
  if (!popUp.closed) popUp.location.replace(url);
  const isAnswer = ({ origin, pathname, searchParams }: URL) =>
    origin + pathname === redirectUri && searchParams.get('state') === pending.state;
  const { searchParams } = await answerOf(popUp, { isAnswer, onClosed, signal });
  const tokens = await withProvider(
    state,
    (io) => finishAuthorization(provider, client, pending, searchParams, io),
    signal,
  );
  await keepSignIn({ project: state.project, origins, header: offer.headers.token, provider, client, tokens });
}

interface SignInDialogProps {
  offer: SignInOffer;
  values: Record<string, string>;
  origins: string[];
  onClose(): void;
}

export default function SignInDialog({ offer, values, origins, onClose }: SignInDialogProps) {
  const { scheme, headers, providerUrl } = offer;
  const formKey = `${usePlayground((state) => state.project)} ${headers.token} ${providerUrl}`;
  const [typed, setTyped] = useState(lastForms.get(formKey));
  const needed = offer.scopes.join(' ');
  const form: Form = {
    clientId: values[headers.clientId] ?? '',
    clientSecret: values[headers.clientSecret] ?? '',
    scopes: needed,
    ...typed,
  };
  const [status, setStatus] = useState<{ isWaiting?: boolean; problem?: string }>({});
  const attempt = useRef<AbortController>(undefined);
  useEffect(() => () => attempt.current?.abort(), []);
  const formId = useId();
  const tokenOrigin = new URL(providerUrl).origin;
  const host = hostsOf([new URL(scheme.flows?.browser?.startUrl ?? providerUrl).origin]);

  function change(fields: Partial<Form>): void {
    lastForms.set(formKey, { ...typed, ...fields });
    setTyped({ ...typed, ...fields });
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    attempt.current?.abort();
    const popUp = isSecureContext ? openPopUp() : undefined;
    setStatus(popUp ? { isWaiting: true } : { problem: isSecureContext ? BLOCKED : INSECURE });
    if (!popUp) return;
    const controller = new AbortController();
    const { signal } = controller;
    attempt.current = controller;
    signal.addEventListener('abort', () => popUp.close());
    const onClosed = () => setStatus({ problem: CLOSED });
    signInThrough({ offer, origins, form, popUp, signal, onClosed }).then(onClose, (error) => {
      if (signal.aborted) return;
      controller.abort();
      setStatus({ problem: error instanceof OAuthError && error.code === 'access_denied' ? DENIED : messageOf(error) });
    });
  }

  return (
    <Dialog
      title={`Sign in at ${host}`}
      description={`The token goes to ${hostsOf(origins)} only. This uploads the document to this page's server, which asks ${hostsOf([tokenOrigin])} for the token, and keeps neither it nor the client secret.`}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" form={formId} variant="primary">
            {status.isWaiting ? 'Open the window again' : 'Continue'}
          </Button>
        </>
      }
    >
      <form id={formId} onSubmit={submit} className="space-y-3">
        <ClientFields redirectUri={redirectUriFor(providerUrl)} client={form} onChange={change} />
        <TextField
          label="Scopes"
          hint={
            form.scopes === needed
              ? 'Those that the chosen tools need, separated by spaces.'
              : `The chosen tools need ${needed || 'none'}.`
          }
          value={form.scopes}
          onChange={({ target }) => change({ scopes: target.value })}
        />
      </form>
      <AllowHosts origins={[tokenOrigin]} />
      {status.problem && <Notice tone="bad">{status.problem}</Notice>}
      <div role="status" className="empty:-mt-4">
        {status.isWaiting && <Notice tone="accent">Waiting for you to sign in, in the other window.</Notice>}
      </div>
    </Dialog>
  );
}
