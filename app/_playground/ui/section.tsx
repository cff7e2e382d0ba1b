import type { ReactNode } from 'react';

interface SectionProps {
  title: string;
  hint?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, hint, actions, children }: SectionProps) {
  return (
    <section aria-label={title} className="min-w-0 space-y-2">
      <div>
        <div className="flex min-h-7 flex-wrap items-center gap-x-2 gap-y-1">
          <h3 className="mr-auto font-semibold">{title}</h3>
          {actions}
        </div>
        {hint && <p className="wrap-anywhere mt-0.5 text-muted text-xs">{hint}</p>}
      </div>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="mx-auto max-w-xs space-y-1 px-4 py-12 text-center">
      <p className="font-medium">{title}</p>
      <div className="text-muted text-xs">{children}</div>
    </div>
  );
}
