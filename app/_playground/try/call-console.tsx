import { List, Play } from 'lucide-react';
import { type FormEvent, useEffect, useState } from 'react';
import { type JsonObject, objectOf } from '../../../lib/base/json.ts';
import { REFUSED_BY_DOCUMENT_KEY } from '../../../lib/call/outcome.ts';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { settled, useBlocked } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Select } from '../ui/choice.tsx';
import { showError } from '../ui/toast.ts';
import type { Callable } from '../worker/tool-detail.ts';
import { ArgumentsEditor } from './arguments-editor.tsx';
import { CallOutcome } from './call-outcome.tsx';
import { type Call, findCall, send, useCalls } from './calls.ts';
import { ConfirmWrite } from './confirm-write.tsx';
import { DocumentRefusal } from './document-refusal.tsx';
import { LiveSetup } from './live-setup.tsx';
import { MessageLog } from './message-log.tsx';
import { sampleCredentials } from './sample-credentials.ts';
import { isLiveWrite, type Plan, useTry } from './try-state.ts';
import { useArguments } from './typed-arguments.ts';

const LIST = 'tools/list';
const NOTES = {
  sample: 'Answered in your browser, from the document.',
  live: "This uploads the document to this page's server, which makes the call. Your clients' endpoints stay as they are.",
};

export function CallConsole({ callable, isServed }: { callable: Callable; isServed: boolean }) {
  const upstream = useTry((state) => state.upstream);
  const editing = useArguments(callable);
  const { args, sent, problem, setArgs } = editing;
  const [status, setStatus] = useState(callable.statuses[0]);
  const [confirming, setConfirming] = useState<Plan>();
  const { value: origins } = useEngine('origins', []);
  const blocker = useBlocked();
  const project = usePlayground((state) => state.project);
  const calls = useCalls((state) => state.calls).filter((call) => call.project === project);
  const callOf = (key: string) => findCall(calls, project, key);
  const own = callOf(callable.key);
  const busy = own?.cancel !== undefined;
  // A tools/list, or another tool's call that was replayed from here, borrows the place of this tool's answer.
  const [guest, setGuest] = useState<string>();
  const shown = guest ?? callable.key;
  const isShown = (call: Call) => call.key === shown || call.cancel || call.mayHaveWritten;
  useEffect(() => {
    useCalls.setState({ shown });
    return () => void useCalls.setState({ shown: undefined });
  }, [shown]);

  const planOf = (key: string, request: Plan['request'], writes: boolean): Plan => ({
    key,
    request,
    upstream,
    status,
    writes,
    standIns: sampleCredentials(callable),
    headers: callable.credentials.map(({ header }) => header),
  });
  const canSend = (key: string) => !blocker && !callOf(key)?.cancel;
  const isReady = problem === undefined && !blocker && (upstream === 'sample' || isServed);

  function sendNow(plan: Plan): void {
    setGuest(plan.key === callable.key ? undefined : plan.key);
    void send(plan);
  }
  /** The confirmation names the hosts, so a base URL that is still being typed is applied first. */
  async function confirm(plan: Plan): Promise<void> {
    await settled();
    setConfirming({ ...plan, confirmed: await engine().origins() });
  }
  const start = (plan: Plan) => (isLiveWrite(plan) ? confirm(plan).catch(showError) : sendNow(plan));
  const submit = (event: FormEvent) => {
    event.preventDefault();
    const request = { method: 'tools/call', params: { name: callable.name, arguments: sent } };
    if (isReady && !busy) start(planOf(callable.key, request, callable.writes));
  };

  return (
    <>
      {upstream === 'live' && origins && <LiveSetup callable={callable} origins={origins} />}
      <form onSubmit={submit} noValidate className="space-y-3">
        <ArgumentsEditor callable={callable} editing={editing} />
        <div className="sticky bottom-0 -mx-1 flex flex-wrap items-center gap-2 border-t bg-surface px-1 py-2.5">
          <Button
            type="submit"
            variant="primary"
            icon={Play}
            aria-busy={busy}
            disabled={!isReady}
            aria-disabled={busy || undefined}
          >
            {busy ? 'Sending…' : upstream === 'live' ? 'Send live' : 'Send sample'}
          </Button>
          {busy && <Button onClick={own?.cancel}>Cancel</Button>}
          {upstream === 'sample' && callable.statuses.length > 1 && (
            <Select
              label="Status to answer with"
              options={Object.fromEntries(callable.statuses.map((code) => [code, `Answer ${code}`]))}
              value={String(status)}
              onChange={(code) => setStatus(Number(code))}
            />
          )}
          <p className="min-w-48 flex-1 text-muted text-xs">{blocker ?? NOTES[upstream]}</p>
        </div>
      </form>
      {calls.filter(isShown).map((call) => (
        <CallOutcome key={call.key} call={call} isForeign={call !== own}>
          {call === own && <Refusal call={call} name={callable.name} args={args} onArgs={setArgs} />}
        </CallOutcome>
      ))}
      <MessageLog canReplay={({ key }) => canSend(key)} onReplay={start}>
        <Button
          small
          variant="ghost"
          icon={List}
          disabled={!canSend(LIST)}
          onClick={() => start(planOf(LIST, { method: LIST }, false))}
        >
          Send tools/list
        </Button>
      </MessageLog>
      {confirming && (
        <ConfirmWrite
          request={confirming.request}
          origins={confirming.confirmed ?? []}
          onConfirm={() => sendNow(confirming)}
          onClose={() => setConfirming(undefined)}
        />
      )}
    </>
  );
}

interface RefusalProps {
  call: Call;
  name: string;
  args: JsonObject;
  onArgs(args: JsonObject): void;
}

function Refusal({ call, name, args, onArgs }: RefusalProps) {
  const refused = call.answer?.sent.result?._meta?.[REFUSED_BY_DOCUMENT_KEY];
  if (typeof refused !== 'string') return null;
  // In search mode, the refused tool's arguments are inside those of the tool that called it.
  const isNested = refused !== name;
  const toolArgs = isNested ? objectOf(args.arguments) : args;
  const dropArgument = (dropped: string) => {
    const { [dropped]: _, ...rest } = toolArgs;
    onArgs(isNested ? { ...args, arguments: rest } : rest);
  };
  return <DocumentRefusal name={refused} args={toolArgs} onFixed={dropArgument} />;
}
