import { Steps, Warnings } from '../export/advice.tsx';
import { UNWRAPPED } from '../export/file-browser.tsx';
import type { ExportPreview } from '../export/worker-methods.ts';
import { CodeBlock } from '../ui/code-block.tsx';

export function ExtensionPreview({ preview: { files, warnings, steps } }: { preview: ExportPreview }) {
  const { path = '', text = '' } = files[0] ?? {};
  return (
    <>
      <Warnings warnings={warnings} />
      <Steps steps={steps} />
      <CodeBlock label={path} code={text} language="json" actions={false} className={`max-h-76 ${UNWRAPPED}`} />
    </>
  );
}
