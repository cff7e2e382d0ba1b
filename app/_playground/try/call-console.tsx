import { List, Play } from 'lucide-react';
import { type FormEvent, useEffect, useRef, useState } from 'react';
import { type JsonObject, objectOf } from '../../../lib/base/json.ts';
import { REFUSED_BY_DOCUMENT_KEY } from '../../../lib/call/outcome.ts';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { useEndpoint } from '../state/endpoints.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/choice.tsx';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { useTask } from '../ui/use-task.ts';
import type { Callable } from '../worker/tool-detail.ts';
import { ArgumentsEditor } from './arguments-editor.tsx';
import { CallReport } from './call-report.tsx';
import { ConfirmWrite } from './confirm-write.tsx';
import { DocumentRefusal } from './document-refusal.tsx';
import { LiveSetup } from './live-setup.tsx';
import { MessageLog } from './message-log.tsx';
import { sampleCredentials } from './sample-credentials.ts';
import { type Plan, send, useTry } from './try-state.ts';
import { useArguments } from './typed-arguments.ts';

export function CallConsole({ callable, isServed }: { callable: Callable; isServed: boolean }) {
  const upstream = useTry((state) => state.upstream);
  const editing = useArguments(callable);
  const { args, sent, problem, setArgs } = editing;
  const [status, setStatus] = useState(callable.statuses[0]);
  const [confirming, setConfirming] = useState<Plan>();
  const { value: origins } = useEngine('origins', []);
  const { run, busy, error } = useTask();

  const planOf = (request: Plan['request'], writes: boolean): Plan => ({
    request,
    upstream,
    status,
    writes,
    standIns: sampleCredentials(callable),
    headers: callable.credentials.map(({ header }) => header),
  });
  const start = (plan: Plan) => (plan.upstream === 'live' && plan.writes ? setConfirming(plan) : run(() => send(plan)));
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (!busy)
      start(planOf({ method: 'tools/call', params: { name: callable.name, arguments: sent } }, callable.writes));
  };

  return (
    <>
      {upstream === 'live' && origins && <LiveSetup callable={callable} origins={origins} />}
      <form onSubmit={submit} noValidate className="space-y-3">
        <ArgumentsEditor callable={callable} editing={editing} />
        <div className="sticky bottom-0 flex flex-wrap items-center gap-2 border-t bg-surface py-2.5">
          <Button
            type="submit"
            variant="primary"
            icon={Play}
            aria-busy={busy}
            disabled={problem !== undefined || (upstream === 'live' && !isServed)}
          >
            {busy ? 'Sending…' : upstream === 'live' ? 'Send live' : 'Send sample'}
          </Button>
          {busy && <Button onClick={() => engine().cancelSending()}>Cancel</Button>}
          {upstream === 'sample' && callable.statuses.length > 1 && (
            <Select
              label="Status to answer with"
              options={Object.fromEntries(callable.statuses.map((code) => [code, `Answer ${code}`]))}
              value={String(status)}
              onChange={(code) => setStatus(Number(code))}
            />
          )}
          <p className="min-w-48 flex-1 text-muted text-xs">
            {upstream === 'live' ? <LiveCallNote /> : 'Answered in your browser, from the document.'}
          </p>
        </div>
      </form>
      {error && <Notice tone="bad">{error}</Notice>}
      <LastAnswer name={callable.name} args={args} onArgs={setArgs} />
      <MessageLog onReplay={start}>
        <Button small variant="ghost" icon={List} onClick={() => start(planOf({ method: 'tools/list' }, false))}>
          Send tools/list
        </Button>
      </MessageLog>
      {confirming && (
        <ConfirmWrite
          request={confirming.request}
          origins={origins ?? []}
          onConfirm={() => run(() => send(confirming))}
          onClose={() => setConfirming(undefined)}
        />
      )}
    </>
  );
}

function LiveCallNote() {
  const { endpoint, outdated } = useEndpoint('live');
  if (!endpoint) return "This uploads the document to this page's server, which hosts an endpoint and makes the call.";
  return outdated ? 'This first updates your hosted endpoint with your changes.' : 'Through your hosted endpoint.';
}

function LastAnswer({ name, args, onArgs }: { name: string; args: JsonObject; onArgs(args: JsonObject): void }) {
  const last = useTry((state) => state.last);
  const place = useRef<HTMLDivElement>(null);
  const [shownAtFirst] = useState(last);
  useEffect(() => {
    if (last && last !== shownAtFirst) place.current?.scrollIntoView({ block: 'nearest' });
  }, [last, shownAtFirst]);
  if (!last || (last === shownAtFirst && last.plan.request.params?.name !== name)) return null;
  const { sent, plan } = last;
  const refused = sent.result?._meta?.[REFUSED_BY_DOCUMENT_KEY];
  // In search mode, the refused tool's arguments are inside those of the tool that called it.
  const isNested = refused !== name;
  const toolArgs = isNested ? objectOf(args.arguments) : args;
  const dropArgument = (dropped: string) => {
    const { [dropped]: _, ...rest } = toolArgs;
    onArgs(isNested ? { ...args, arguments: rest } : rest);
  };
  return (
    <div ref={place} className="scroll-my-4">
      <Section
        title="Answer"
        actions={
          <p role="status" className="flex gap-1.5">
            <Badge tone={plan.upstream === 'live' ? 'accent' : 'neutral'}>{plan.upstream}</Badge>
            <Badge>{Math.ceil(sent.milliseconds)} ms</Badge>
          </p>
        }
      >
        <CallReport sent={sent} />
        {typeof refused === 'string' && <DocumentRefusal name={refused} args={toolArgs} onFixed={dropArgument} />}
      </Section>
    </div>
  );
}
