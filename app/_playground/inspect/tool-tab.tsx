import { FileCode, Pin, Play } from 'lucide-react';
import { counted } from '../../../lib/base/wording.ts';
import { canTick } from '../curate/list-lines.tsx';
import { EffectSwitch, Method } from '../curate/row-badges.tsx';
import { tick } from '../curate/ticks.ts';
import { useChosenRow } from '../curate/use-chosen-row.ts';
import { useEngine } from '../engine/use-engine.ts';
import { editOperation } from '../settings/edit-settings.ts';
import { reveal } from '../source/reveal.ts';
import { changeSettings } from '../state/edits.ts';
import { showTab, usePlayground } from '../state/store.ts';
import { CallReport } from '../try/call-report.tsx';
import { sampleCredentials } from '../try/sample-credentials.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { CommittedText } from '../ui/committed-text.tsx';
import { Notice } from '../ui/notice.tsx';
import { Pending } from '../ui/pending.tsx';
import { Empty, Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import type { Callable, ToolDetail } from '../worker/tool-detail.ts';
import type { Row } from '../worker/views.ts';
import { ArgumentTable } from './argument-table.tsx';
import { FieldPicker } from './field-picker.tsx';

const IN_PLACE =
  '-mx-2 w-[calc(100%+1rem)]! px-2! not-aria-invalid:border-transparent! hover:not-aria-invalid:border-line-strong!';

export default function ToolTab() {
  const row = useChosenRow();
  const { value: detail, error } = useEngine('toolDetail', row && [row.key]);
  if (!row) return <Empty title="No tool to show">The document has no operations yet.</Empty>;
  if (row.skipped) return <Skipped row={row} />;
  if (detail?.key !== row.key) return <Pending error={error} />;
  return (
    <div key={row.key} className="space-y-5 p-4">
      <div className="space-y-1">
        <Heading row={row} detail={detail} />
        <CommittedText
          wraps
          label="Tool name"
          value={detail.bareName}
          field={{ kind: 'operation', name: 'name', key: detail.key, entry: detail.entry }}
          className={`${IN_PLACE} font-mono font-semibold text-base!`}
        />
        <CommittedText
          multiline
          label="Tool description"
          value={detail.description}
          field={{ kind: 'operation', name: 'description', key: detail.key, entry: detail.entry }}
          className={IN_PLACE}
        />
        <p className="text-2xs text-muted">Click the name or description to edit it; clear it to reset it.</p>
      </div>
      {!row.on && <Unticked row={row} />}
      <ArgumentTable detail={detail} />
      <FieldPicker detail={detail} />
      <SampleCall callable={detail.callable} />
      <Section title="Definition">
        <CodeBlock label="This tool in tools/list" language="json" code={detail.json} className="" />
      </Section>
    </div>
  );
}

function Heading({ row, detail }: { row: Row; detail?: ToolDetail }) {
  const tokens = usePlayground((state) => state.costs.get(row.key));
  const togglePin = (names: ToolDetail) =>
    editOperation(names, () => ({ pinned: row.pinned ? undefined : true })).catch(showError);
  return (
    <div className="flex items-start gap-x-2 text-xs @max-sm:flex-wrap">
      <p className="flex min-h-7 min-w-0 flex-wrap items-center gap-x-2 gap-y-1">
        <Method method={row.method} effect={row.effect} />
        <span className="wrap-anywhere font-mono text-muted">{row.path}</span>
        <EffectSwitch row={row} />
        {detail?.asksFirst && <Badge>asks first</Badge>}
        {tokens !== undefined && <Badge>{counted(tokens, 'token')}</Badge>}
      </p>
      <span className="ml-auto flex shrink-0 gap-1">
        <IconButton
          label="Show in the document"
          icon={FileCode}
          onClick={() => reveal({ key: row.key }, { focus: true })}
        />
        {detail && (
          <>
            <Button
              small
              variant="ghost"
              icon={Pin}
              aria-pressed={row.pinned}
              title="List this tool in search and code mode too"
              onClick={() => togglePin(detail)}
            >
              <span className="@max-md:sr-only">Pin</span>
            </Button>
            <Button small icon={Play} onClick={() => showTab('try')}>
              Try it
            </Button>
          </>
        )}
      </span>
    </div>
  );
}

export function Unticked({ row }: { row: Row }) {
  const isTickable = usePlayground((state) => canTick(row, state.settings.readOnly));
  return (
    <Notice
      actions={
        <Button
          small
          onClick={() =>
            isTickable ? tick({ action: 'on', keys: [row.key] }) : changeSettings({ readOnly: undefined })
          }
        >
          {isTickable ? 'Tick it' : 'Allow writes'}
        </Button>
      }
    >
      {isTickable
        ? 'This tool is not ticked, so no model gets it.'
        : 'Only reads are served, so no model gets this tool.'}
    </Notice>
  );
}

function Skipped({ row }: { row: Row }) {
  const keep = row.skipped?.cause === 'deprecated' && (
    <Button small onClick={() => changeSettings({ deprecated: 'keep' })}>
      Keep deprecated operations
    </Button>
  );
  return (
    <div className="space-y-3 p-4">
      <Heading row={row} />
      <Notice tone="warn" title={`${row.name} is not a tool`} actions={keep}>
        {row.skipped?.reason ?? ''}
      </Notice>
    </div>
  );
}

function SampleCall({ callable }: { callable: Callable }) {
  const request = { method: 'tools/call', params: { name: callable.name, arguments: callable.sample } };
  const { value: sent, error } = useEngine('send', [request, { upstream: 'sample' }, sampleCredentials(callable)]);
  return (
    <Section
      title="Sample call"
      hint="Made from the document's examples and schemas, in your browser. The API is not called."
    >
      <CodeBlock
        label="Arguments"
        language="json"
        code={JSON.stringify(callable.sample, null, 2)}
        className="max-h-56"
      />
      {sent ? <CallReport sent={sent} /> : <Pending error={error} />}
    </Section>
  );
}
