import { useVirtualizer } from '@tanstack/react-virtual';
import { Download } from 'lucide-react';
import { useRef } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { MODE_NAMES } from '../curate/budget.tsx';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { changeSettings, settled, useBlocked } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Code } from '../ui/code-block.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { download } from '../ui/download.ts';
import { Notice } from '../ui/notice.tsx';
import { formatBytes } from '../ui/numbers.ts';
import { Pending } from '../ui/pending.tsx';
import { showError } from '../ui/toast.ts';

const ESTIMATED_HEIGHT = 600;

const listFile = () => settled().then(() => engine().listFile());

export default function ListTab() {
  const disclosure = usePlayground((state) => state.overview?.disclosure);
  const { value: list, error } = useEngine('listSummary', []);
  const isBlocked = useBlocked() !== undefined;
  if (!list) return <Pending error={error}>Listing the tools</Pending>;
  const save = async () => download('tools.json', await listFile());
  return (
    <div className="flex h-full flex-col">
      <div className="flex shrink-0 items-center border-b py-1.5 pr-2 pl-4">
        <p className="mr-auto text-muted text-xs">
          What a client gets: {counted(list.count, 'tool')} in {formatBytes(list.bytes)}
        </p>
        <CopyButton disabled={isBlocked} text={async () => (await listFile()).text()} />
        <Button small variant="ghost" icon={Download} disabled={isBlocked} onClick={() => save().catch(showError)}>
          <span className="max-sm:sr-only">Download</span>
        </Button>
      </div>
      {disclosure && disclosure.mode !== 'all' && (
        <div className="border-b p-2">
          <Notice
            tone="accent"
            title={MODE_NAMES[disclosure.mode]}
            actions={
              <Button small onClick={() => changeSettings({ disclosure: 'all' })}>
                List every tool instead
              </Button>
            }
          >
            {disclosure.reason} A model reaches your tools through these.
          </Notice>
        </div>
      )}
      <Parts count={Math.max(1, list.count)} />
    </div>
  );
}

/** The JSON of a list can run to many megabytes, so only the tools on screen are fetched and coloured. */
function Parts({ count }: { count: number }) {
  const scroller = useRef<HTMLElement>(null);
  const parts = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ESTIMATED_HEIGHT,
    overscan: count <= 10 ? count : 1,
  });
  return (
    <figure
      ref={scroller}
      aria-label="tools/list JSON"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
      tabIndex={0}
      className="min-h-0 flex-1 overflow-y-auto bg-canvas px-4 py-3 -outline-offset-2"
    >
      <div className="relative" style={{ height: parts.getTotalSize() }}>
        {parts.getVirtualItems().map(({ index, start }) => (
          <div
            key={index}
            data-index={index}
            ref={parts.measureElement}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            <Part index={index} />
          </div>
        ))}
      </div>
    </figure>
  );
}

function Part({ index }: { index: number }) {
  const { value } = useEngine('listPart', [index]);
  return value === undefined ? <div style={{ height: ESTIMATED_HEIGHT }} /> : <Code code={value} language="json" />;
}
