import clsx from 'clsx';
import { Download } from 'lucide-react';
import { counted } from '../../../lib/base/wording.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import { Button } from '../ui/button.tsx';
import { Frame } from '../ui/code-block.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { download } from '../ui/download.ts';
import { Notice } from '../ui/notice.tsx';
import type { OverlayReport } from '../worker/views.ts';

/** Laying out more at once would stall the page. */
const SHOWN_LINES = 2000;
const LINE_CHARS = 2000;

interface OverlayDialogProps {
  overlay: OverlayText;
  report?: OverlayReport;
  line?: number;
  onClose(): void;
}

const scrollTo = (element: HTMLElement | null) => element?.scrollIntoView({ block: 'center' });

/** The overlay's text, with each problem under its line. */
export default function OverlayDialog({ overlay: { name, text }, report, line, onClose }: OverlayDialogProps) {
  const problems = report?.problems ?? [];
  const lines = text.replace(/\r?\n$/, '').split(/\r\n?|\n/);
  const lineOf = (wanted: number) => Math.min(wanted, lines.length);
  const wanted = lineOf(line ?? problems[0]?.line ?? 0);
  const from = Math.max(0, wanted - SHOWN_LINES / 2);
  const rows = lines.slice(from, from + SHOWN_LINES).map((content, index) => ({ content, number: from + index + 1 }));
  return (
    <Dialog
      wide
      title={name}
      description={
        report?.isIncluded
          ? 'This document was exported with these corrections in it. They will be applied to its next version.'
          : 'Applied to the document before it becomes tools. To change it, add a file of the same name.'
      }
      onClose={onClose}
      footer={
        <Button variant="primary" icon={Download} onClick={() => download(name, text)}>
          Download
        </Button>
      }
    >
      <Frame
        label={rows.length < lines.length ? `${rows.length} of ${counted(lines.length, 'line')}` : 'Overlay'}
        actions={<CopyButton text={text} />}
        className="max-h-[50vh]"
      >
        {rows.map(({ content, number }) => (
          <div key={number} ref={number === wanted ? scrollTo : undefined}>
            <div className={clsx('flex gap-3 font-mono text-xs', number === line && 'rounded bg-accent-soft')}>
              <span className="w-7 shrink-0 select-none text-right text-muted">{number}</span>
              <span className="wrap-anywhere min-w-0 whitespace-pre-wrap">
                {content.length > LINE_CHARS ? `${content.slice(0, LINE_CHARS)}…` : content}
              </span>
            </div>
            {problems
              .filter((problem) => lineOf(problem.line) === number)
              .map(({ isError, message }) => (
                <Notice key={message} tone={isError ? 'bad' : 'warn'} className="my-1.5 sm:ml-10">
                  {message}
                </Notice>
              ))}
          </div>
        ))}
      </Frame>
    </Dialog>
  );
}
