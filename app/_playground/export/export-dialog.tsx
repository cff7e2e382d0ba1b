import { Blocks, Braces, Download, Network, Package, SlidersHorizontal, Waypoints } from 'lucide-react';
import { useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { useAction } from '../ui/use-action.ts';
import { Steps, UploadNote, Warnings } from './advice.tsx';
import { FileBrowser } from './file-browser.tsx';
import { Rail } from './rail.tsx';
import { downloadExport, useDocumentUrl, useExportPreview } from './use-export.ts';

const TARGETS = {
  bundle: { label: 'Server bundle', hint: 'Runs with Node alone', icon: Package },
  mcpb: { label: 'Claude extension', hint: 'One click in Desktop', icon: Blocks },
  config: { label: 'Settings', hint: 'toolwright.yaml', icon: SlidersHorizontal },
  tools: { label: 'Tool list', hint: 'The tools/list JSON', icon: Braces },
  oas2mcp: { label: 'oas2mcp', hint: 'For that gateway', icon: Waypoints },
  arion: { label: 'Arion', hint: 'For that gateway', icon: Network },
};

export default function ExportDialog({ onClose }: { onClose(): void }) {
  const [target, setTarget] = useState<keyof typeof TARGETS>('bundle');
  const [arionWebsiteFields, setWebsiteFields] = useState(false);
  const toolCount = usePlayground((state) => state.overview?.toolCount ?? 0);
  const fileName = usePlayground(({ draft }) =>
    draft && /\.(json|ya?ml)$/i.test(draft.name) ? draft.name : undefined,
  );
  const options = { documentLocation: useDocumentUrl() ?? fileName, arionWebsiteFields };
  const { preview, error, isReady } = useExportPreview(target, options);
  const [isBusy, run] = useAction();
  const isGateway = target === 'oas2mcp' || target === 'arion';

  return (
    <Dialog
      wide
      title="Export"
      description={`Take ${counted(toolCount, 'tool')} home. Configs for MCP clients are under Connect.`}
      onClose={onClose}
      footer={
        <>
          <UploadNote>Built in this browser. Nothing is uploaded, and no credential is included.</UploadNote>
          <Button
            variant="primary"
            icon={Download}
            disabled={!isReady}
            aria-busy={isBusy}
            className="max-sm:w-full"
            onClick={() => isBusy || run(() => downloadExport(target, options))}
          >
            {isBusy ? 'Packing…' : `Download ${isReady ? preview?.downloadName : ''}`}
          </Button>
        </>
      }
    >
      <Rail label="What to export" items={TARGETS} value={target} onChange={setTarget}>
        {error && (
          <Notice tone="bad" title="This cannot be exported yet">
            {error}
          </Notice>
        )}
        {target === 'arion' && (
          <label className="order-1 flex items-center gap-2 text-muted text-xs">
            <input
              type="checkbox"
              checked={arionWebsiteFields}
              onChange={(event) => setWebsiteFields(event.target.checked)}
            />
            <span>
              Write <code className="font-mono">tool_disclosure_mode</code>, as Arion's website spells it
            </span>
          </label>
        )}
        {!error && !isReady && (
          <p role="status" className="m-auto py-16 text-muted">
            Building…
          </p>
        )}
        {isReady && preview && (
          <>
            <Steps steps={preview.steps} />
            <Warnings
              title={isGateway ? `What ${TARGETS[target].label} cannot do with this API` : undefined}
              warnings={preview.warnings}
            />
            <FileBrowser
              key={target}
              files={preview.files}
              onDownload={(path) => run(() => downloadExport(target, options, path))}
            />
          </>
        )}
      </Rail>
    </Dialog>
  );
}
