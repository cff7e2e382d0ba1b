import { useId } from 'react';

interface ChoiceProps<T extends string> {
  label: string;
  /** The text of each value. */
  options: Readonly<Record<T, string>>;
  value: T;
  onChange(value: NoInfer<T>): void;
}

/** A choice among a few values, as buttons side by side. */
export function Segmented<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div
      role="radiogroup"
      aria-label={label}
      className="inline-flex max-w-full shrink-0 flex-wrap rounded-md bg-hover p-0.5"
    >
      {(Object.keys(options) as T[]).map((option) => (
        <label
          key={option}
          className="relative flex h-6 grow items-center justify-center whitespace-nowrap rounded px-2 sm:px-2.5 font-medium text-muted text-xs outline-accent hover:text-ink has-checked:bg-raised has-checked:text-ink has-checked:shadow-xs has-focus-visible:outline-2"
        >
          <input
            type="radio"
            name={name}
            checked={option === value}
            onChange={() => onChange(option)}
            className="absolute inset-0 size-full cursor-pointer opacity-0"
          />
          {options[option]}
        </label>
      ))}
    </div>
  );
}

/** A choice among many values, as a drop-down. */
export function Select<T extends string>({ label, options, value, onChange }: ChoiceProps<T>) {
  return (
    <select
      aria-label={label}
      value={value}
      onChange={(event) => onChange(event.target.value as T)}
      className="control h-7 min-h-7 w-auto max-w-full py-0 pl-2 text-xs"
    >
      {(Object.keys(options) as T[]).map((option) => (
        <option key={option} value={option}>
          {options[option]}
        </option>
      ))}
    </select>
  );
}
