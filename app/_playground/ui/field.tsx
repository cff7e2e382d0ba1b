import clsx from 'clsx';
import { type ComponentProps, type ReactNode, useId } from 'react';

interface TextFieldProps extends ComponentProps<'input'> {
  label: ReactNode;
  hint?: ReactNode;
}

export function TextField({ label, hint, className, ...props }: TextFieldProps) {
  const id = useId();
  return (
    <div className="min-w-0 flex-1 space-y-1">
      <label htmlFor={id} className="block font-medium text-xs">
        {label}
      </label>
      <input
        id={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        spellCheck={false}
        autoComplete="off"
        className={clsx('control', className)}
        {...props}
      />
      {hint && (
        <p id={`${id}-hint`} className="wrap-anywhere text-muted text-xs">
          {hint}
        </p>
      )}
    </div>
  );
}
