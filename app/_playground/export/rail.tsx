import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import { Tabs } from 'radix-ui';
import type { ReactNode } from 'react';
import { Badge } from '../ui/badge.tsx';

interface RailItem {
  label: string;
  hint?: string;
  icon?: LucideIcon;
  count?: number;
  /** Shown at the bottom, apart from the other items. */
  isApart?: boolean;
}

interface RailProps<T extends string> {
  label: string;
  items: Readonly<Partial<Record<T, RailItem>>>;
  value: T;
  onChange(value: NoInfer<T>): void;
  children: ReactNode;
}

/** Choices down the side, or across the top of a phone. Its height is fixed, so the dialog's button stays put. */
export function Rail<T extends string>({ label, items, value, onChange, children }: RailProps<T>) {
  return (
    <Tabs.Root
      value={value}
      onValueChange={(chosen) => onChange(chosen as T)}
      orientation="vertical"
      className="-mx-5 -mb-5 flex border-t max-sm:flex-col sm:h-[min(33rem,82vh-8.75rem)]"
    >
      <Tabs.List
        aria-label={label}
        className="flex shrink-0 gap-0.5 overflow-y-auto bg-canvas p-2 max-sm:flex-wrap max-sm:border-b sm:w-52 sm:flex-col sm:border-r"
      >
        {(Object.entries(items) as [T, RailItem][]).map(([key, item]) => {
          const { label, hint, icon: Icon, count, isApart } = item;
          return (
            <Tabs.Trigger
              key={key}
              value={key}
              className={clsx(
                'flex gap-2.5 rounded-md px-2.5 py-1.5 text-left hover:bg-hover aria-selected:bg-accent-soft aria-selected:text-accent sm:py-2 max-sm:items-center',
                isApart && 'items-center justify-between sm:mt-auto',
              )}
            >
              {Icon && <Icon aria-hidden size={15} className="mt-0.5 shrink-0 opacity-75 max-sm:hidden" />}
              <span>
                <span className="block font-medium max-sm:text-xs">{label}</span>
                {hint && <span className="block text-muted text-xs max-sm:hidden">{hint}</span>}
              </span>
              {count !== undefined && <Badge>{count}</Badge>}
            </Tabs.Trigger>
          );
        })}
      </Tabs.List>
      <Tabs.Content
        value={value}
        className="flex min-w-0 flex-1 flex-col gap-4 overflow-y-auto p-5 -outline-offset-2 *:shrink-0"
      >
        {children}
      </Tabs.Content>
    </Tabs.Root>
  );
}
