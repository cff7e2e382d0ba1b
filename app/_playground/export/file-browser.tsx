import { Download } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useState } from 'react';
import { IconButton } from '../ui/button.tsx';
import { Code } from '../ui/code-block.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { formatBytes } from '../ui/numbers.ts';
import type { Language } from '../worker/highlight.ts';
import type { FilePreview } from './worker-methods.ts';

const LANGUAGES: Record<string, Language> = {
  json: 'json',
  yaml: 'yaml',
  toml: 'toml',
  sh: 'shell',
  env: 'shell',
  example: 'shell',
};

/** Indentation means something in a config, so long lines scroll. */
export const UNWRAPPED = '[&_pre]:w-max [&_pre]:whitespace-pre';

export function languageOf(path: string): Language {
  return LANGUAGES[path.slice(path.lastIndexOf('.') + 1)] ?? 'text';
}

export function FileBrowser({ files, onDownload }: { files: FilePreview[]; onDownload(path: string): void }) {
  const [chosen, setChosen] = useState<string>();
  const file = files.find(({ path }) => path === chosen) ?? files[0];
  if (!file) return null;
  return (
    <Tabs.Root
      value={file.path}
      onValueChange={setChosen}
      orientation="vertical"
      className="flex overflow-hidden rounded-lg border max-md:flex-col md:min-h-44 md:grow md:basis-0"
    >
      <Tabs.List
        aria-label="Files"
        className="flex shrink-0 flex-col overflow-y-auto p-1 max-md:border-b md:w-56 md:border-r"
      >
        {files.map(({ path, bytes }) => (
          <Tabs.Trigger
            key={path}
            value={path}
            title={path}
            className="flex h-6 shrink-0 items-center gap-2 rounded px-2 text-2xs text-muted hover:text-ink aria-selected:bg-hover aria-selected:text-ink"
          >
            <span className="truncate font-mono">{path}</span>
            <span className="ml-auto shrink-0 text-muted tabular-nums">{formatBytes(bytes)}</span>
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      <div className="flex min-w-0 flex-1 flex-col bg-canvas">
        <div className="flex min-h-8.5 shrink-0 items-center border-b pr-0.5 pl-3">
          <span className="mr-auto truncate font-medium text-muted text-xs">{file.path}</span>
          {file.text && file.isWhole && <CopyButton text={file.text} />}
          <IconButton label={`Save ${file.path} alone`} icon={Download} onClick={() => onDownload(file.path)} />
        </div>
        <Tabs.Content
          key={file.path}
          value={file.path}
          className="min-h-0 overflow-auto px-3 py-2.5 -outline-offset-2 max-md:max-h-64 md:flex-1"
        >
          <FileText file={file} />
        </Tabs.Content>
      </div>
    </Tabs.Root>
  );
}

function FileText({ file: { path, text, isWhole } }: { file: FilePreview }) {
  if (text === undefined) {
    return (
      <p className="text-muted text-xs">
        Toolwright's own server, in plain JavaScript that is too long to show here. It is the same for every API: no
        text of yours becomes code.
      </p>
    );
  }
  return (
    <>
      {!isWhole && <p className="mb-2 text-muted text-xs">This is the start of a long file.</p>}
      <div className={/\.(md|txt)$/.test(path) || !text.trim().includes('\n') ? undefined : UNWRAPPED}>
        <Code code={text} language={languageOf(path)} />
      </div>
    </>
  );
}
