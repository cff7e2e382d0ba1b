import { ChevronDown, ChevronRight, Download, Pencil, Split, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { openVersion } from '../state/drafts.ts';
import { endpointsOf, useEndpoints } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { TextField } from '../ui/field.tsx';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import { useAction } from '../ui/use-action.ts';
import { listApis } from './autosave.ts';
import { downloadBackup } from './backup.ts';
import { type ApiEntry, nameOf, type VersionEntry } from './list.ts';
import { describeUnopened, joinApi, removeFromList, renameApi, separateVersion } from './list-actions.ts';

const WHEN = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short' });

interface Actions {
  /** Runs a change, then shows the list as it has become. */
  change(action: () => Promise<unknown>): void;
  /** Runs an action that opens something, then closes the dialog. */
  open(action: () => Promise<unknown>): void;
}

export function ApiList({ onOpened }: { onOpened(): void }) {
  const [apis, setApis] = useState<ApiEntry[]>([]);
  const [, run] = useAction();
  useEffect(() => {
    const refresh = () => listApis().then(setApis);
    refresh().then(describeUnopened).then(refresh).catch(showError);
    // A document that was just opened may join its API while the list is shown.
    return usePlayground.subscribe(({ overview }, before) => {
      if (overview !== before.overview) refresh().catch(showError);
    });
  }, []);
  const actions: Actions = {
    change: (action) => run(() => action().then(listApis).then(setApis)),
    open: (action) => run(() => action().then(onOpened)),
  };
  const own = apis.filter(({ versions }) => !versions.every(({ isExample }) => isExample));
  if (own.length === 0) return null;
  return (
    <Section title="Your APIs" hint="Kept in this browser until you delete them.">
      <ul className="divide-y rounded-lg border">
        {own.map((api) => (
          <ApiRow key={api.id} api={api} {...actions} />
        ))}
      </ul>
    </Section>
  );
}

function ApiRow({ api, change, open }: Actions & { api: ApiEntry }) {
  const [mode, setMode] = useState<'rename' | 'delete' | 'more'>();
  const isOpen = usePlayground(({ project }) => project === api.id);
  const canJoin = usePlayground(
    (state) => !isOpen && !!state.overview && !state.documentProblem && state.draft?.pristine !== 'example',
  );
  const hasEndpoints = useEndpoints(({ endpoints }) => endpointsOf(endpoints, api.id).length > 0);
  const [current, ...others] = api.versions;
  const name = nameOf(api);
  const toggle = (next: typeof mode) => () => setMode(mode === next ? undefined : next);
  const rename = (form: FormData) => {
    setMode(undefined);
    change(() => renameApi(api.id, String(form.get('name'))));
  };
  return (
    <li aria-label={name} className="p-1">
      <div className="flex flex-wrap items-center justify-end">
        <OpenVersion
          entry={current}
          onClick={() => open(() => openVersion(current.id))}
          more={others.length > 0 && counted(api.versions.length, 'version')}
        >
          <span className="wrap-anywhere font-medium">{name}</span>
          {isOpen && <Badge tone="accent">Open now</Badge>}
          {api.isFromLink && <Badge>From a link</Badge>}
        </OpenVersion>
        <div className="flex">
          <IconButton label={`Rename ${name}`} icon={Pencil} onClick={toggle('rename')} />
          <IconButton label={`Delete ${name}`} icon={Trash2} onClick={toggle('delete')} />
          <IconButton
            label={`Versions and backup of ${name}`}
            icon={mode === 'more' ? ChevronDown : ChevronRight}
            aria-expanded={mode === 'more'}
            onClick={toggle('more')}
          />
        </div>
      </div>
      {mode === 'rename' && (
        <form action={rename} className="flex items-end gap-2 p-2">
          <TextField
            autoFocus
            name="name"
            label="Name"
            defaultValue={name}
            placeholder={current.title}
            maxLength={100}
            onFocus={({ target }) => target.select()}
          />
          <Button type="submit">Rename</Button>
        </form>
      )}
      {mode === 'delete' && (
        <Confirm onKeep={toggle('delete')} onDelete={() => change(() => removeFromList(api.versions))}>
          Delete {others.length > 0 ? `its ${api.versions.length} versions and their` : 'its document and'} settings for
          good?
          {hasEndpoints && ' Its endpoints keep serving until you delete them under Connect.'}
        </Confirm>
      )}
      {mode === 'more' && (
        <div className="mb-1 ml-2 space-y-1 border-l pl-1">
          {others.length > 0 && (
            <ul aria-label={`Versions of ${name}`}>
              {api.versions.map((entry) => (
                <VersionRow key={entry.id} entry={entry} isCurrent={entry === current} change={change} open={open} />
              ))}
            </ul>
          )}
          <div className="flex flex-wrap gap-1.5 px-2 py-1">
            <Button small icon={Download} onClick={() => change(() => downloadBackup(api))}>
              Download a backup
            </Button>
            {canJoin && (
              <Button small onClick={() => open(() => joinApi(api.id))}>
                Add the open document as a version
              </Button>
            )}
          </div>
        </div>
      )}
    </li>
  );
}

function VersionRow({ entry, isCurrent, change, open }: Actions & { entry: VersionEntry; isCurrent: boolean }) {
  const [isAsking, setAsking] = useState(false);
  return (
    <li>
      <div className="flex items-center">
        <OpenVersion entry={entry} onClick={() => open(() => openVersion(entry.id))}>
          <span className="wrap-anywhere">{entry.title}</span>
          {isCurrent && <Badge>Current</Badge>}
        </OpenVersion>
        <IconButton
          label="Make it an API of its own"
          icon={Split}
          onClick={() => open(() => separateVersion(entry.id))}
        />
        <IconButton label="Delete this version" icon={Trash2} onClick={() => setAsking(true)} />
      </div>
      {isAsking && (
        <Confirm onKeep={() => setAsking(false)} onDelete={() => change(() => removeFromList([entry]))}>
          Delete this version and its settings for good?
        </Confirm>
      )}
    </li>
  );
}

function OpenVersion(props: { entry: VersionEntry; more?: string | false; onClick(): void; children: ReactNode }) {
  const { version, toolCount, savedAt } = props.entry;
  const facts = [
    version?.slice(0, 24).replace(/^\d/, 'v$&'),
    toolCount !== undefined && counted(toolCount, 'tool'),
    props.more,
    savedAt && WHEN.format(savedAt).replaceAll(' ', '\u00a0'),
  ];
  return (
    <button
      type="button"
      onClick={props.onClick}
      className="min-w-0 grow basis-40 rounded-md px-2 py-1 text-left hover:bg-hover"
    >
      <span className="flex flex-wrap items-center gap-x-1.5">{props.children}</span>
      <span className="block text-muted text-xs">{facts.filter(Boolean).join(' · ')}</span>
    </button>
  );
}

function Confirm({ onKeep, onDelete, children }: { onKeep(): void; onDelete(): void; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center justify-end gap-1.5 p-2">
      <p className="min-w-48 flex-1 text-xs">{children}</p>
      <div className="flex gap-1.5">
        <Button small autoFocus onClick={onKeep}>
          Keep
        </Button>
        <Button small variant="danger" onClick={onDelete}>
          Delete
        </Button>
      </div>
    </div>
  );
}
