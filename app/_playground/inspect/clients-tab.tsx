import { useEngine } from '../engine/use-engine.ts';
import { changeSettings } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Pending } from '../ui/pending.tsx';
import { Prose } from '../ui/prose.tsx';
import { Section } from '../ui/section.tsx';

export default function ClientsTab() {
  const { value: clients, error } = useEngine('clients', []);
  if (!clients) return <Pending error={error}>Checking every tool</Pending>;
  return (
    <div className="p-4">
      <Section
        title="Which clients accept this list"
        hint="Checked against each client's known limits. A remedy changes a setting, and can be undone."
      >
        <div className="rounded-lg border">
          <table className="w-full text-left text-xs">
            <thead className="sr-only">
              <tr>
                <th>Client</th>
                <th>StatusBadge and problems</th>
              </tr>
            </thead>
            <tbody className="divide-y">
              {clients.map(({ client, label, problems }) => (
                <tr key={client} className="align-top">
                  <th scope="row" className="w-28 py-2.5 pl-3 font-semibold">
                    {label}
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
                        <Button small onClick={() => changeSettings(remedy.patch)}>
                          {remedy.label}
                        </Button>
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
