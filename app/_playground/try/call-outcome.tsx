import { LoaderCircle } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { adviceFor } from './call-advice.ts';
import { CallReport } from './call-report.tsx';
import { type Call, dismissCall } from './calls.ts';

interface CallOutcomeProps {
  call: Call;
  /** Whether it is another tool's call, which must then be named. */
  isForeign?: boolean;
  children?: ReactNode;
}

/** How a call stands: running, failed, in doubt or answered. */
export function CallOutcome({ call, isForeign, children }: CallOutcomeProps) {
  const { name, cancel, error, mayHaveWritten, answer } = call;
  const place = useRef<HTMLDivElement>(null);
  const [shownAtFirst] = useState(call);
  useEffect(() => {
    if (call !== shownAtFirst) place.current?.scrollIntoView({ block: 'nearest' });
  }, [call, shownAtFirst]);

  if (cancel) {
    return (
      isForeign && (
        <p role="status" className="wrap-anywhere flex items-center gap-2 text-muted text-xs">
          <LoaderCircle aria-hidden size={14} className="shrink-0 motion-safe:animate-spin" />
          {name} is still running.
          <Button small onClick={cancel}>
            Cancel it
          </Button>
        </p>
      )
    );
  }
  const advice = answer?.sent.result && adviceFor(answer.sent.result, answer.plan.upstream === 'live');
  return (
    <div ref={place} className="scroll-my-16">
      {mayHaveWritten && (
        <Notice
          tone="warn"
          title={`The write of ${name} may have happened`}
          actions={
            <Button small onClick={() => dismissCall(call)}>
              Dismiss
            </Button>
          }
        >
          {`${error} Check in the API before you send it again.`}
        </Notice>
      )}
      {error && !mayHaveWritten && <Notice tone="bad">{error}</Notice>}
      {answer && (
        <Section
          title={isForeign ? `Answer to ${name}` : 'Answer'}
          actions={
            <p role="status" className="flex gap-1.5">
              <Badge tone={answer.plan.upstream === 'live' ? 'accent' : 'neutral'}>{answer.plan.upstream}</Badge>
              <Badge>{Math.ceil(answer.sent.milliseconds)} ms</Badge>
            </p>
          }
        >
          <CallReport sent={answer.sent} />
          {advice && (
            <Notice tone="accent" title="On this page">
              {advice}
            </Notice>
          )}
          {children}
        </Section>
      )}
    </div>
  );
}
