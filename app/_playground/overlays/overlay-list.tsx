import { Download, FileDiff, Layers, Plus, X } from 'lucide-react';
import { type ChangeEvent, useRef, useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import { lazyDialog } from '../shell/lazy-part.tsx';
import { openFiles } from '../start/open.ts';
import { edit } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { download } from '../ui/download.ts';
import { showError } from '../ui/toast.ts';
import type { OverlayReport } from '../worker/views.ts';
import { showOverlay, useShownOverlay } from './shown-overlay.ts';

const OverlayDialog = lazyDialog(() => import('./overlay-dialog.tsx'));
const EditsDialog = lazyDialog(() => import('./edits-dialog.tsx'));

export function OverlayList() {
  const overlays = usePlayground((state) => state.overlays);
  const reports = usePlayground((state) => state.overview?.overlays);
  const isEdited = usePlayground(({ draft }) => Boolean(draft?.original) && draft?.original !== draft?.text);
  const { name, line } = useShownOverlay();
  const [showsEdits, setShowsEdits] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const reportOn = (overlay: OverlayText) => reports?.find((report) => report.name === overlay.name);
  const shown = overlays.find((overlay) => overlay.name === name);
  const onChoose = ({ target }: ChangeEvent<HTMLInputElement>) => {
    openFiles([...(target.files ?? [])].map((file) => [file.name, file])).catch(showError);
    target.value = '';
  };
  return (
    <section aria-labelledby="overlays-title" className="shrink-0 border-t">
      <div className="flex min-h-9 items-center gap-0.5 overflow-hidden pr-1.5 pl-3">
        <h3
          id="overlays-title"
          className="mr-auto font-semibold text-xs"
          title="Corrections that outlast a new version of the document"
        >
          Overlays
        </h3>
        {isEdited && (
          <Button small variant="ghost" icon={FileDiff} onClick={() => setShowsEdits(true)}>
            From my edits
          </Button>
        )}
        <Button small variant="ghost" icon={Plus} aria-label="Add an overlay" onClick={() => picker.current?.click()}>
          Add
        </Button>
        <input ref={picker} type="file" multiple hidden aria-label="Overlay files" onChange={onChoose} />
      </div>
      {overlays.length > 0 && (
        <ul className="max-h-36 overflow-y-auto px-1.5 pb-1.5">
          {overlays.map((overlay) => (
            <Row key={overlay.name} overlay={overlay} report={reportOn(overlay)} />
          ))}
        </ul>
      )}
      {shown && <OverlayDialog overlay={shown} report={reportOn(shown)} line={line} onClose={() => showOverlay()} />}
      {showsEdits && <EditsDialog onClose={() => setShowsEdits(false)} />}
    </section>
  );
}

function Row({ overlay, report }: { overlay: OverlayText; report?: OverlayReport }) {
  const { name, text } = overlay;
  return (
    <li className="flex items-center">
      <button
        type="button"
        onClick={() => showOverlay(name)}
        className="flex min-h-7 min-w-0 flex-1 items-center gap-2 rounded-md px-1.5 py-0.5 text-left text-xs hover:bg-hover"
      >
        <Layers aria-hidden size={14} className="shrink-0 text-muted" />
        <span className="flex flex-wrap items-center gap-x-2">
          <span className="wrap-anywhere font-mono">{name}</span>
          {text ? report && <Status {...report} /> : <Badge tone="bad">Missing: add this file</Badge>}
        </span>
      </button>
      <IconButton label={`Download ${name}`} icon={Download} onClick={() => download(name, text)} />
      <IconButton
        label={`Remove ${name}`}
        icon={X}
        onClick={() => edit(({ overlays }) => ({ overlays: overlays.filter((other) => other !== overlay) }))}
      />
    </li>
  );
}

function Status({ actions, isIncluded, problems, problemCount }: OverlayReport) {
  if (problemCount > 0)
    return <Badge tone={problems[0]?.isError ? 'bad' : 'warn'}>{counted(problemCount, 'problem')}</Badge>;
  return <Badge>{isIncluded ? 'Already applied' : counted(actions, 'action')}</Badge>;
}
