import type { ReactNode } from 'react';
import { TextField } from '../ui/field.tsx';

/** An address to copy. Focusing it selects it, for browsers that deny a page the clipboard. */
export function AddressField({ label, url, hint }: { label: ReactNode; url: string; hint?: ReactNode }) {
  return (
    <TextField
      label={label}
      hint={hint}
      value={url}
      readOnly
      onFocus={({ target }) => target.setSelectionRange(0, url.length, 'backward')}
      className="truncate bg-canvas font-mono text-xs"
    />
  );
}
