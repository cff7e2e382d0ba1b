import { temporal } from 'zundo';
import { create } from 'zustand';
import type { Diagnostic } from '../../../lib/document/document.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import type { DocumentProblem, Overview } from '../worker/views.ts';

export const TABS = ['tool', 'try', 'list', 'context', 'checks', 'clients', 'settings'] as const;
export type Tab = (typeof TABS)[number];

/** A document as it is in the editor. */
export interface Draft {
  id: string;
  name: string;
  text: string;
  /** Changes with every edit, so nothing has to compare or hash megabytes. */
  revision: string;
  /** Where the text was fetched from: the base of its relative servers. */
  url?: string;
  /** Whether the text is still what `url` or a built-in example gave. */
  pristine?: 'url' | 'example';
  /** For a folder, a zip or a URL: what was found in its files, which the one text cannot show again. */
  findings?: Diagnostic[];
  /** The text as it was opened, once it has been edited. */
  original?: string;
  /** The names of the overlays that were opened with it, which stay even if it turns out to be another API. */
  ownOverlays?: string[];
}

export interface PlaygroundState {
  draft?: Draft;
  settings: Settings;
  /** Applied to the draft in turn. They pass to the next draft as the settings do. */
  overlays: OverlayText[];
  /** Shared by successive drafts of one API, which therefore share its endpoints and typed credentials. */
  project: string;
  /** The `info.title` of the last text that loaded: the API that the settings were made for. */
  apiTitle?: string;
  /** Whether the settings come from the previous draft. They are kept only if this one turns out to be the same API. */
  inherits?: boolean;
  /** The chosen operation's key, or the name of a search or code mode tool. */
  selected?: string;
  tab: Tab;
  /** The one pane that a narrow screen shows. */
  pane: 'document' | 'tools' | 'inspector';
  /** The last good preview. */
  overview?: Overview;
  documentProblem?: DocumentProblem;
  /** Ticks that the worker has yet to confirm, by operation key. */
  ticking: ReadonlyMap<string, boolean>;
  /** Tokens by operation key, filled in over time. */
  costs: ReadonlyMap<string, number>;
  counted: boolean;
  work?: { label: string; cancel(): void };
  /** Where the editor should go. */
  reveal?: { line: number; column: number; focus: boolean };
}

const initial: PlaygroundState = {
  settings: {},
  overlays: [],
  project: '',
  tab: 'tool',
  pane: 'tools',
  ticking: new Map(),
  costs: new Map(),
  counted: false,
};

/** Undo and redo, in `usePlayground.temporal`, cover the settings and the overlays. The editor has its own history. */
export const usePlayground = create<PlaygroundState>()(
  temporal(() => initial, {
    partialize: ({ settings, overlays }) => ({ settings, overlays }),
    equality: (past, present) => past.settings === present.settings && past.overlays === present.overlays,
    limit: 200,
  }),
);

export function setSettings(settings: Settings): void {
  if (JSON.stringify(settings) !== JSON.stringify(usePlayground.getState().settings))
    usePlayground.setState({ settings });
}

/** Sets some keys; `undefined` takes one back to its default. */
export function changeSettings(change: Settings): void {
  setSettings(withoutBlanks({ ...usePlayground.getState().settings, ...change }));
}

/** Leaves out what says nothing, so that links and configs hold choices only. */
export function withoutBlanks<T extends object>(record: T): T {
  const isBlank = (value: unknown) =>
    value === undefined || (typeof value === 'object' && value !== null && Object.keys(value).length === 0);
  return Object.fromEntries(Object.entries(record).filter(([, value]) => !isBlank(value))) as T;
}

export function showTab(tab: Tab): void {
  usePlayground.setState({ tab, pane: 'inspector' });
}

/** Unlike `crypto.randomUUID`, this works on a page served over plain http too. */
export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join('-');
}
