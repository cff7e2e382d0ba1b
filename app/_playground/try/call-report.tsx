import { useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import type { ContentBlock, ToolResult } from '../../../lib/call/outcome.ts';
import { type WriteStatus, writeLabel } from '../../../lib/call/write-status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Code, CodeBlock, Frame } from '../ui/code-block.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { LongList } from '../ui/long-list.tsx';
import { Notice } from '../ui/notice.tsx';
import type { Sent } from '../worker/calls.ts';
import type { ShownRequest } from '../worker/request-text.ts';
import { decodedSize } from './form/file-data.ts';

const WRITE_TONES: Record<WriteStatus, Tone> = { not_sent: 'bad', done: 'good', refused: 'bad', unknown: 'warn' };

/** The HTTP requests that a call made, and what came back to the model. */
export function CallReport({ sent: { requests, result, json, error } }: { sent: Sent }) {
  return (
    <>
      <LongList label="HTTP requests" items={requests} step={3} className="space-y-2">
        {({ http, curl, files, status, write }) => (
          <>
            <CodeBlock
              label="HTTP request"
              code={http}
              className={files.length > 0 ? 'max-h-96' : 'max-h-56'}
              badges={<StatusBadge status={status} write={write} />}
              actions={<CopyButton text={curl}>Copy as curl</CopyButton>}
            />
            {files.length > 0 && (
              <p className="wrap-anywhere mt-1 text-2xs text-muted">
                The curl line reads {files.join(', ')} from the folder where you run it.
              </p>
            )}
          </>
        )}
      </LongList>
      {error && <Notice tone="bad">{error}</Notice>}
      {json &&
        (result ? <Result result={result} json={json} /> : <CodeBlock label="Result" language="json" code={json} />)}
    </>
  );
}

/** A write's last status may be that of a page that it redirected to, so the write decides the colour. */
function StatusBadge({ status, write }: Pick<ShownRequest, 'status' | 'write'>) {
  const tone = write ? WRITE_TONES[write] : status && status < 400 ? 'good' : 'bad';
  const text = [status, write && writeLabel(write)].filter(Boolean).join(' · ');
  return text && <Badge tone={tone}>{text}</Badge>;
}

function Result({ result: { content, isError }, json }: { result: ToolResult; json: string }) {
  const [isRaw, setRaw] = useState(false);
  const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
  const { value: tokens, fresh } = useEngine('countText', [text], { once: true });
  return (
    <Frame
      label="MCP result"
      className="max-h-96 space-y-2"
      badges={
        <>
          {isError && <Badge tone="bad">error</Badge>}
          {fresh && tokens !== undefined && <Badge>{counted(tokens, 'token')}</Badge>}
        </>
      }
      actions={
        <>
          <Button
            small
            variant="ghost"
            aria-pressed={isRaw}
            title="The whole result, as the client gets it"
            onClick={() => setRaw(!isRaw)}
          >
            JSON
          </Button>
          <CopyButton text={isRaw ? json : text} />
        </>
      }
    >
      {isRaw ? (
        <Code code={json} language="json" />
      ) : (
        // biome-ignore lint/suspicious/noArrayIndexKey: blocks have no identity
        content.map((block, index) => <Block key={index} block={block} />)
      )}
    </Frame>
  );
}

/** The status and notes are prose, which JSON's colours would make hard to read. */
function TextBlock({ text }: { text: string }) {
  const start = /^[[{]/.test(text) ? 0 : text.indexOf('\n\n') + 2;
  if (!/^[[{]/.test(text.slice(start))) return <Code code={text} language="text" />;
  return (
    <>
      {start > 0 && <Code code={text.slice(0, start - 2)} language="text" />}
      <Code code={text.slice(start)} language="json" />
    </>
  );
}

function Block({ block }: { block: ContentBlock }) {
  if (block.type === 'text') return <TextBlock text={block.text} />;
  if (block.type === 'resource') {
    const { mimeType, blob } = block.resource;
    return (
      <p className="text-muted text-xs">{`A ${mimeType} file of ${decodedSize(blob)}, as an embedded resource.`}</p>
    );
  }
  const src = `data:${block.mimeType};base64,${block.data}`;
  // biome-ignore lint/a11y/useMediaCaption: an API's answer has no captions
  if (block.type === 'audio') return <audio controls src={src} />;
  return (
    // biome-ignore lint/performance/noImgElement: the bytes are already here
    <img
      src={src}
      alt={`The ${block.mimeType} that the tool returned`}
      className="max-h-64 min-h-12 max-w-full rounded border"
    />
  );
}
