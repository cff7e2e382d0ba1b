import clsx from 'clsx';
import { type ReactNode, useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { useEngine } from '../engine/use-engine.ts';
import type { Language } from '../worker/highlight.ts';
import { Button } from './button.tsx';
import { CopyButton } from './copy-button.tsx';

/** Laying out more text than this at once would stall the page. */
const STEP = 40_000;

interface CodeProps {
  code: string;
  language?: Language;
}

/** Text that is readable at once and coloured when the worker has answered. */
export function Code({ code, language = 'text' }: CodeProps) {
  const [limit, setLimit] = useState(STEP);
  const shown = code.slice(0, limit);
  const { value: spans, fresh } = useEngine(
    'highlight',
    language === 'text' ? undefined : [shown.slice(0, STEP), language],
    {
      once: true,
    },
  );
  return (
    <>
      <pre className="wrap-anywhere whitespace-pre-wrap font-mono text-xs">
        {fresh && spans
          ? [
              ...spans.map(({ offset, text, color }) => (
                <span key={offset} style={{ color }}>
                  {text}
                </span>
              )),
              shown.slice(STEP),
            ]
          : shown}
      </pre>
      {code.length > limit && (
        <Button small className="mt-2" onClick={() => setLimit(limit + STEP)}>
          Show more ({counted(code.length - limit, 'character')} left)
        </Button>
      )}
    </>
  );
}

interface CodeBlockProps extends CodeProps {
  label: string;
  /** Beside the label. */
  badges?: ReactNode;
  /** In place of the Copy button. */
  actions?: ReactNode;
  className?: string;
}

export function CodeBlock({ label, badges, actions, className = 'max-h-80', ...code }: CodeBlockProps) {
  return (
    <Frame label={label} badges={badges} actions={actions ?? <CopyButton text={code.code} />} className={className}>
      <Code {...code} />
    </Frame>
  );
}

/** A labelled box that scrolls. */
export function Frame({
  label,
  badges,
  actions,
  className,
  children,
}: Omit<CodeBlockProps, keyof CodeProps> & { children: ReactNode }) {
  return (
    <div className="min-w-0 overflow-hidden rounded-lg border bg-canvas">
      <div className="flex min-h-8.5 flex-wrap items-center gap-x-1.5 border-b pr-0.5 pl-3">
        <span className="truncate font-medium text-muted text-xs">{label}</span>
        {badges}
        <span className="ml-auto flex items-center">{actions}</span>
      </div>
      <figure
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        tabIndex={0}
        className={clsx('overflow-auto px-3 py-2.5 -outline-offset-2', className)}
      >
        {children}
      </figure>
    </div>
  );
}
