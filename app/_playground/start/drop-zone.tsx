import { FileDown } from 'lucide-react';
import { useEffect, useState } from 'react';
import { toast } from 'sonner';
import { isInTextField } from '../shell/undo.tsx';
import { showError } from '../ui/toast.ts';
import { droppedFiles } from './dropped-files.ts';
import { looksOpenable, openFiles, openPasted } from './open.ts';

/** A file that is dropped on a tool's file argument is not a document. */
function bringsFiles({ dataTransfer, target }: DragEvent): boolean {
  return (
    dataTransfer?.types.includes('Files') === true && !(target instanceof HTMLInputElement && target.type === 'file')
  );
}

/** Makes the whole page take a drop or a paste. */
export function DropZone() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const options = { capture: true, signal: listening.signal };
    const onDragOver = (event: DragEvent) => {
      setOver(bringsFiles(event));
      if (bringsFiles(event)) event.preventDefault();
    };
    const onDrop = (event: DragEvent) => {
      setOver(false);
      if (!bringsFiles(event)) return;
      event.preventDefault();
      event.stopPropagation();
      droppedFiles(event.dataTransfer as DataTransfer)
        .then(openFiles)
        .catch(showError);
    };
    const onPaste = (event: ClipboardEvent) => {
      const text = isInTextField(event) ? undefined : event.clipboardData?.getData('text/plain');
      if (!text?.trim()) return;
      if (looksOpenable(text)) openPasted(text).catch(showError);
      else toast('Nothing was opened: what you pasted is not an OpenAPI document, a config or a URL.', { id: 'paste' });
    };
    addEventListener('dragover', onDragOver, options);
    addEventListener('dragleave', (event) => event.relatedTarget || setOver(false), options);
    addEventListener('drop', onDrop, options);
    addEventListener('paste', onPaste, options);
    return () => listening.abort();
  }, []);

  if (!isOver) return null;
  return (
    <div className="pointer-events-none fixed inset-2 z-50 grid place-content-center justify-items-center gap-2 rounded-xl border-2 border-accent border-dashed bg-accent-soft/90 text-accent">
      <FileDown aria-hidden size={28} />
      <p className="font-semibold text-base">Drop a document, overlay, folder, zip or config</p>
      <p>It stays in your browser, and the API that you have open is kept.</p>
    </div>
  );
}
