import { useEngine } from '../engine/use-engine.ts';
import { changeSettings } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { Pending } from '../ui/pending.tsx';
import { Prose } from '../ui/prose.tsx';
import { Section } from '../ui/section.tsx';

export default function ClientsTab() {
  const { value: clients, error } = useEngine('clients', []);
  const chosen = usePlayground((state) => state.settings.client);
  if (!clients) return <Pending error={error}>Checking every tool</Pending>;
  const fitted = clients.find(({ client }) => client === chosen);
  const unfit = (
    <Button small onClick={() => changeSettings({ client: undefined })}>
      Fit to no client
    </Button>
  );
  return (
    <div className="p-4">
      <Section
        title="Which clients accept this list"
        hint="Checked against each client's known limits. A remedy changes a setting, and can be undone."
      >
        <Notice tone={fitted ? 'accent' : 'neutral'} actions={fitted && unfit}>
          {`The tools are fitted to ${fitted?.label ?? 'no client in particular'}. They can be fitted to one at a time.`}
        </Notice>
        <div className="rounded-lg border">
          <table className="w-full text-left text-xs">
            <thead className="sr-only">
              <tr>
                <th>Client</th>
                <th>Status and problems</th>
              </tr>
            </thead>
            <tbody className="divide-y">
              {clients.map(({ client, label, problems }) => (
                <tr key={client} className="align-top">
                  <th scope="row" className="w-28 py-2.5 pl-3 font-semibold">
                    <p>{label}</p>
                    {client === chosen && <Badge tone="accent">Fitted</Badge>}
                  </th>
                  <td className="space-y-2.5 px-3 py-2.5">
                    {problems.length === 0 && <Badge tone="good">Accepts it all</Badge>}
                    {problems.map(({ code, effect, message, tools, remedy }) => (
                      <div key={code} className="flex flex-col items-start gap-x-3 gap-y-1.5 @lg:flex-row">
                        <div className="wrap-anywhere min-w-0 flex-1">
                          <p>
                            <Badge tone={effect === 'refused' ? 'bad' : 'warn'}>
                              {effect === 'refused' ? 'Refuses' : 'Cuts'}
                            </Badge>{' '}
                            <Prose text={message} />
                          </p>
                          {tools.length > 0 && (
                            <p title={tools.join('\n')} className="mt-0.5 line-clamp-1 font-mono text-2xs text-muted">
                              {tools.join(', ')}
                            </p>
                          )}
                        </div>
                        <div className="space-y-0.5 @lg:text-right">
                          <Button small onClick={() => changeSettings(remedy.patch)}>
                            {remedy.label}
                          </Button>
                          {fitted && remedy.patch.client && remedy.patch.client !== chosen && (
                            <p className="text-2xs text-muted">Replaces the fit to {fitted.label}</p>
                          )}
                        </div>
                      </div>
                    ))}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      </Section>
    </div>
  );
}
