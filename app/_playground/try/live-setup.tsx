import { Globe } from 'lucide-react';
import { DEMO_ORIGIN } from '../../../lib/samples/demo/origin.ts';
import { changeSettings, usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { CommittedText } from '../ui/committed-text.tsx';
import { TextField } from '../ui/field.tsx';
import { hostsOf } from '../ui/hosts.ts';
import { Notice } from '../ui/notice.tsx';
import type { Callable } from '../worker/tool-detail.ts';
import { AllowHosts } from './allow-hosts.tsx';
import { credentialsFor, useTry } from './try-state.ts';

/** Where a live call goes, and the credentials that go with it. */
export function LiveSetup({ callable, origins }: { callable: Callable; origins: string[] }) {
  const baseUrl = usePlayground((state) => state.settings.baseUrl ?? '');
  const values = credentialsFor(origins, useTry());
  const setCredential = (header: string, value: string) =>
    useTry.setState({ credentials: { origins: origins.join(' '), values: { ...values, [header]: value } } });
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
            field={{ kind: 'setting', name: 'baseUrl' }}
            className="text-xs"
          />
        </div>
        {callable.credentials.map(({ scheme, header, kind, place, about }) => (
          <TextField
            key={header}
            type="password"
            label={`${scheme}: ${kind}`}
            hint={
              <>
                {about && <span className="block">{about}</span>}Sent {place}.
              </>
            }
            value={values[header] ?? ''}
            onChange={(event) => setCredential(header, event.target.value)}
          />
        ))}
        {callable.credentials.length > 0 && (
          <p className="wrap-anywhere border-t pt-2 text-muted">
            Credentials go to {hostsOf(origins)} only. They are kept in memory, never stored.
          </p>
        )}
        {callable.credentials.length === 0 && !origins.includes(DEMO_ORIGIN) && <UndeclaredAuth />}
      </section>
      {callable.serverProblem && <Notice tone="warn">{callable.serverProblem}</Notice>}
      <AllowHosts origins={origins.filter((origin) => origin !== DEMO_ORIGIN)} />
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
