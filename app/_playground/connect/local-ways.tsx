import { Download } from 'lucide-react';
import { downloadExport, useAction } from '../export/use-export.ts';
import { Button, type ButtonProps } from '../ui/button.tsx';
import { TextField } from '../ui/field.tsx';

export const EXAMPLE_PATH = '/path/to/server.mjs';
export const EXAMPLE_URL = 'https://example.com/openapi.json';

interface WayProps {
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

export function BundleWay({ value, onChange }: WayProps) {
  return (
    <div className="flex items-end gap-2 max-sm:flex-col-reverse max-sm:items-stretch max-sm:gap-3">
      <TextField
        label="Path to server.mjs"
        placeholder={EXAMPLE_PATH}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="font-mono text-xs"
      />
      <DownloadButton target="bundle" />
    </div>
  );
}

export function ServeWay({ value, onChange }: WayProps) {
  return (
    <div className="flex">
      <TextField
        label="URL of the document"
        placeholder={EXAMPLE_URL}
        inputMode="url"
        value={value}
        onChange={(event) => onChange(event.target.value)}
        className="font-mono text-xs"
      />
    </div>
  );
}
