import { Lock, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice } from '../ui/notice.tsx';
import { inPageWords } from '../ui/page-wording.ts';
import { Prose } from '../ui/prose.tsx';

export function Steps({ steps }: { steps: string[] }) {
  return (
    <ol aria-label="Next steps" className="space-y-1.5">
      {steps.map((step, index) => (
        <li key={step} className="flex gap-2.5">
          {steps.length > 1 && (
            <span
              aria-hidden
              className="mt-px flex size-4.5 shrink-0 items-center justify-center rounded-full bg-hover font-medium text-2xs text-muted"
            >
              {index + 1}
            </span>
          )}
          <span className="wrap-anywhere min-w-0">
            <Prose text={step} />
          </span>
        </li>
      ))}
    </ol>
  );
}

export function Warnings({ title, warnings }: { title?: string; warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn" title={title}>
      <ul className={warnings.length > 1 ? 'list-disc space-y-1 pl-4' : undefined}>
        {warnings.map((warning) => (
          <li key={warning}>
            <Prose text={inPageWords(warning)} />
          </li>
        ))}
      </ul>
    </Notice>
  );
}

/** Beside a dialog's button: whether pressing it takes the document out of the browser. */
export function UploadNote({ leaves, children }: { leaves?: boolean; children: ReactNode }) {
  const Icon = leaves ? Upload : Lock;
  return (
    <p className="flex min-w-48 flex-1 gap-1.5 text-muted text-xs">
      <Icon aria-hidden size={13} className="mt-0.5 shrink-0" />
      <span className="wrap-anywhere">{children}</span>
    </p>
  );
}
