import { Globe } from 'lucide-react';
import { DEMO_ORIGIN } from '../../../lib/samples/demo/origin.ts';
import { WithSignIn } from '../sign-in/sign-in-field.tsx';
import { changeSettings, useBlocked } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { typedIn } from '../state/typed.ts';
import { Button } from '../ui/button.tsx';
import { CommittedText } from '../ui/committed-text.tsx';
import { TextField } from '../ui/field.tsx';
import { hostsOf } from '../ui/hosts.ts';
import { Notice } from '../ui/notice.tsx';
import type { Callable } from '../worker/tool-detail.ts';
import { AllowHosts } from './allow-hosts.tsx';
import { BASE_URL, credentialProblem, typeCredential, useCredentials, valuesFor } from './credentials.ts';

/** Where a live call goes, and the credentials that go with it. */
export function LiveSetup({ callable, origins }: { callable: Callable; origins: string[] }) {
  const baseUrl = usePlayground((state) => state.settings.baseUrl ?? '');
  return (
    <>
      <section aria-label="Live server" className="space-y-3 rounded-lg border bg-canvas p-3 text-xs">
        <div className="grid items-center gap-2 @lg:grid-cols-2">
          <p className="wrap-anywhere flex gap-1.5">
            <Globe aria-hidden size={14} className="mt-0.5 shrink-0 text-muted" />
            <span>
              Calls go to <strong className="font-semibold">{hostsOf(origins)}</strong>
              {origins.includes(DEMO_ORIGIN) && ", which this page's server answers itself"}
            </span>
          </p>
          <CommittedText
            label="Base URL"
            placeholder="Or another base URL"
            value={baseUrl}
            field={BASE_URL}
            className="text-xs"
          />
        </div>
        {callable.credentials.length > 0 && <CredentialFields slots={callable.credentials} origins={origins} />}
        {callable.credentials.length === 0 && !origins.includes(DEMO_ORIGIN) && <UndeclaredAuth />}
      </section>
      {callable.serverProblem && <Notice tone="warn">{callable.serverProblem}</Notice>}
      <AllowHosts origins={origins.filter((origin) => origin !== DEMO_ORIGIN)} />
    </>
  );
}

function CredentialFields({ slots, origins }: { slots: Callable['credentials']; origins: string[] }) {
  const blocker = useBlocked();
  const project = usePlayground((state) => state.project);
  const overview = usePlayground((state) => state.overview);
  const isMoving = usePlayground((state) => (typedIn(state, BASE_URL)?.status ?? 'typing') !== 'typing');
  const { byProject, unbound } = useCredentials();
  const typed = byProject[project];
  // `origins` comes a moment after the preview that it belongs to.
  const kept = typed && typed.overview === overview ? typed.values : valuesFor(origins, typed);
  // While a new base URL is being checked, what is typed must not be added to the old server's credential.
  const values = { ...(!isMoving && kept), ...unbound };
  const wasCleared = slots.some(({ header }) => typed?.values[header] && !kept[header] && !unbound[header]);
  return (
    <>
      {slots.map(({ scheme, header, kind, place, about }) => {
        const problem = credentialProblem(values[header] ?? '');
        return (
          <WithSignIn key={header} header={header} values={values} origins={origins}>
            <TextField
              type="password"
              label={`${scheme}: ${kind}`}
              hint={
                <>
                  {problem && <span className="block text-bad">{problem}</span>}
                  {about && <span className="block">{about}</span>}Sent {place}.
                </>
              }
              aria-invalid={problem !== undefined}
              disabled={blocker !== undefined}
              value={values[header] ?? ''}
              onChange={(event) => typeCredential(header, event.target.value)}
            />
          </WithSignIn>
        );
      })}
      {wasCleared && (
        <Notice tone="warn">
          The credential was cleared: you typed it for {hostsOf(typed?.origins ?? [])}, and calls now go to{' '}
          {hostsOf(origins)}.
        </Notice>
      )}
      <p className="wrap-anywhere border-t pt-2 text-muted">
        Credentials go to {hostsOf(origins)} only. They are never stored, so a reload clears them.
      </p>
    </>
  );
}

const USUAL_AUTH = {
  token: ['Bearer token', 'bearer'],
  login: ['Basic login', 'basic'],
  key: ['X-Api-Key header', 'header:X-Api-Key'],
} as const;

/** Many documents, GitHub's among them, declare no security scheme. */
function UndeclaredAuth() {
  const isDeclared = usePlayground((state) => state.settings.auth !== undefined);
  if (isDeclared) return null;
  return (
    <div className="flex flex-wrap items-center gap-1.5">
      <span className="mr-auto text-muted">No credential is declared. Add one:</span>
      {Object.entries(USUAL_AUTH).map(([name, [label, form]]) => (
        <Button key={name} small onClick={() => changeSettings({ auth: { [name]: form } })}>
          {label}
        </Button>
      ))}
    </div>
  );
}
