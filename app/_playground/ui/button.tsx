import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps } from 'react';

const VARIANTS = {
  primary: 'bg-accent text-on-accent hover:opacity-90 focus-visible:outline-offset-2',
  secondary: 'border border-line-strong bg-surface hover:bg-hover',
  ghost: 'text-muted hover:bg-hover hover:text-ink',
  danger: 'bg-bad text-on-accent hover:opacity-90 focus-visible:outline-offset-2',
};

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: keyof typeof VARIANTS;
  small?: boolean;
  icon?: LucideIcon;
}

export function Button({ variant = 'secondary', small, icon: Icon, className, children, ...props }: ButtonProps) {
  return (
    <button
      type="button"
      className={clsx(
        'inline-flex max-w-full shrink-0 items-center justify-center gap-1.5 rounded-md font-medium',
        'disabled:pointer-events-none disabled:opacity-45',
        'aria-pressed:border-accent aria-pressed:bg-accent-soft aria-pressed:text-accent',
        small ? 'min-h-7 min-w-7 text-xs' : 'min-h-8 min-w-8 text-sm',
        children !== undefined && (small ? 'px-2' : 'px-3'),
        VARIANTS[variant],
        className,
      )}
      {...props}
    >
      {Icon && <Icon aria-hidden size={small ? 14 : 15} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...props }: Omit<ButtonProps, 'children'> & { label: string; icon: LucideIcon }) {
  return <Button variant="ghost" small aria-label={label} title={label} {...props} />;
}
