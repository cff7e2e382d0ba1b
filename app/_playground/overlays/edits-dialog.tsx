import { Download, Layers } from 'lucide-react';
import { useEffect, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { engine } from '../engine/engine.ts';
import { openDraft } from '../state/drafts.ts';
import { freeOverlayName } from '../state/overlays.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { download } from '../ui/download.ts';
import { Pending } from '../ui/pending.tsx';

/** The draft as it was opened, with its edits as the first overlay, since the others were applied after them. */
function keepAsOverlay(name: string, text: string): void {
  const { draft, settings, overlays, project, selected } = usePlayground.getState();
  if (!draft?.original) return;
  const source = { name: draft.name, url: draft.url, text: draft.original };
  void openDraft(
    { ...source, settings, overlays: [{ name, text }, ...overlays], project, selected },
    `Moved your edits to ${name}`,
  );
}

export default function EditsDialog({ onClose }: { onClose(): void }) {
  const [name] = useState(() => freeOverlayName('edits'));
  const [{ text, error }, setResult] = useState<{ text?: string; error?: string }>({});
  useEffect(() => {
    const { draft } = usePlayground.getState();
    engine()
      .overlayOfEdits(draft?.original ?? '', draft?.text ?? '')
      .then(
        (made) => setResult({ text: made }),
        (thrown) => setResult({ error: messageOf(thrown) }),
      );
  }, []);
  const keep = () => {
    keepAsOverlay(name, text ?? '');
    onClose();
  };
  return (
    <Dialog
      wide
      title="Your edits as an overlay"
      description="An overlay makes the same changes to the next version of the document."
      onClose={onClose}
      footer={
        <>
          <Button icon={Download} disabled={!text} onClick={() => download(name, text ?? '')}>
            Download
          </Button>
          <Button variant="primary" icon={Layers} disabled={!text} onClick={keep}>
            Move edits to overlay
          </Button>
        </>
      }
    >
      {text ? (
        <CodeBlock label={name} code={text} language="yaml" className="max-h-[50vh]" />
      ) : (
        <Pending error={error}>Comparing</Pending>
      )}
    </Dialog>
  );
}
