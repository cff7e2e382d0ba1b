import { ArrowUpRight, Download } from 'lucide-react';
import { Steps, Warnings } from '../export/advice.tsx';
import { languageOf } from '../export/file-browser.tsx';
import type { ExportPreview } from '../export/worker-methods.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { CopyButton } from '../ui/copy-button.tsx';

interface ClientConfigProps {
  preview: ExportPreview;
  /** Whether it still names an example address, and so is only to look at. */
  isExample: boolean;
  onDownload(): void;
}

export function ClientConfig({
  preview: { files, warnings, steps, command },
  isExample,
  onDownload,
}: ClientConfigProps) {
  const { path = '', text = '' } = files[0] ?? {};
  const actions = (
    <>
      <CopyButton text={text} />
      <IconButton label={`Save ${path}`} icon={Download} onClick={onDownload} />
    </>
  );
  return (
    <>
      <Warnings warnings={warnings} />
      <CodeBlock
        label={path}
        code={text}
        language={languageOf(path)}
        badges={isExample && <Badge>Preview</Badge>}
        actions={!isExample && actions}
        className="max-h-60"
      />
      <Steps steps={steps} />
      {command && !isExample && <CodeBlock label="Or run this in your project" code={command} language="shell" />}
    </>
  );
}

/** The shortest way into this client: its install link, its command, or the config itself. */
export function InstallButton({ client, preview }: { client: string; preview: ExportPreview | undefined }) {
  const { installLink, command, files } = preview ?? {};
  if (installLink) {
    return (
      <Button
        variant="primary"
        icon={ArrowUpRight}
        className="max-sm:w-full"
        onClick={() => location.assign(installLink)}
      >
        Add to {client}
      </Button>
    );
  }
  return (
    <CopyButton
      variant="primary"
      small={false}
      className="max-sm:w-full"
      disabled={!preview}
      text={command ?? files?.[0]?.text ?? ''}
    >
      Copy {command ? 'command' : 'config'}
    </CopyButton>
  );
}
