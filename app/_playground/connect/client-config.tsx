import { ArrowUpRight, Download } from 'lucide-react';
import { Steps, Warnings } from '../export/advice.tsx';
import { languageOf, UNWRAPPED } from '../export/file-browser.tsx';
import type { ExportPreview } from '../export/worker-methods.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { CopyButton } from '../ui/copy-button.tsx';

interface ClientConfigProps {
  preview: ExportPreview;
  /** Whether the config still has an example address, and so is only a preview. */
  isExample: boolean;
  onDownload(): void;
}

export function ClientConfig({
  preview: { files, warnings, steps, command },
  isExample,
  onDownload,
}: ClientConfigProps) {
  const { path = '', text = '' } = files[0] ?? {};
  const badge = isExample && <Badge>Preview</Badge>;
  const actions = (
    <>
      <CopyButton text={text} />
      <IconButton label={`Save ${path}`} icon={Download} onClick={onDownload} />
    </>
  );
  return (
    <>
      <Warnings warnings={warnings} />
      <Steps steps={steps} />
      {command && (
        <CodeBlock
          label="Command"
          code={command}
          language="shell"
          badges={badge}
          actions={!isExample && <CopyButton text={command} />}
          className={UNWRAPPED}
        />
      )}
      <CodeBlock
        label={path}
        code={text}
        language={languageOf(path)}
        badges={badge}
        actions={!isExample && actions}
        className={UNWRAPPED}
      />
    </>
  );
}

interface InstallButtonProps {
  client: string;
  preview: ExportPreview | undefined;
  disabled: boolean;
}

/** The quickest way to set this client up: its install link, its command, or the config itself. */
export function InstallButton({ client, preview, disabled }: InstallButtonProps) {
  const { installLink, command, files } = preview ?? {};
  const look = { variant: 'primary', small: false, className: 'max-sm:w-full', disabled } as const;
  return installLink ? (
    <Button {...look} icon={ArrowUpRight} onClick={() => location.assign(installLink)}>
      Add to {client}
    </Button>
  ) : (
    <CopyButton {...look} text={command ?? files?.[0]?.text ?? ''}>
      Copy {command ? 'command' : 'config'}
    </CopyButton>
  );
}
