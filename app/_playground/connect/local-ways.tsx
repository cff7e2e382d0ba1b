import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { downloadExport } from '../export/use-export.ts';
import { Button, type ButtonProps } from '../ui/button.tsx';
import { TextField } from '../ui/field.tsx';
import { useAction } from '../ui/use-action.ts';

export const EXAMPLE_PATH = '/path/to/server.mjs';
export const EXAMPLE_URL = 'https://example.com/openapi.json';
export const EXAMPLE_SERVER = 'https://example.com/mcp';

interface LocationFieldProps {
  label: string;
  example: string;
  children?: ReactNode;
  value: string;
  onChange(value: string): void;
}

export function DownloadButton({ target, ...props }: ButtonProps & { target: 'bundle' | 'mcpb' }) {
  const [isBusy, run] = useAction();
  return (
    <Button icon={Download} aria-busy={isBusy} onClick={() => isBusy || run(() => downloadExport(target))} {...props}>
      Download {target === 'mcpb' ? 'extension' : 'bundle'}
    </Button>
  );
}

export function LocationField({ label, example, value, onChange, children }: LocationFieldProps) {
  return (
    <div className="flex items-end gap-2 max-sm:flex-col-reverse max-sm:items-stretch max-sm:gap-3">
      <TextField
        label={label}
        placeholder={example}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="font-mono text-xs"
      />
      {children}
    </div>
  );
}
