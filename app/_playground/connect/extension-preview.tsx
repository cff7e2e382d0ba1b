import { Steps, Warnings } from '../export/advice.tsx';
import type { ExportPreview } from '../export/worker-methods.ts';
import { CodeBlock } from '../ui/code-block.tsx';

export function ExtensionPreview({ preview: { files, warnings, steps } }: { preview: ExportPreview }) {
  const { path = '', text = '' } = files[0] ?? {};
  return (
    <>
      <p className="text-muted text-xs">
        Claude Desktop runs the server itself, over stdio. Its connectors cannot reach localhost; an extension can.
      </p>
      <Warnings warnings={warnings} />
      <CodeBlock label={path} code={text} language="json" actions={false} className="max-h-64" />
      <Steps steps={steps} />
    </>
  );
}
