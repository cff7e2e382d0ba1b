import pLimit from 'p-limit';
import { temporal } from 'zundo';
import { create } from 'zustand';
import type { Diagnostic } from '../../../lib/document/document.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import type { VersionReview } from '../changes/review.ts';
import type { DocumentProblem, Overview } from '../worker/views.ts';
import type { Field, Typed } from './typed.ts';

export const TABS = ['changes', 'tool', 'try', 'list', 'context', 'checks', 'clients', 'settings'] as const;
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
  /** The address as it was given, before any redirect, and who fetched it. */
  fetched?: { address: string; throughServer?: boolean };
  /** Whether the text is still what `url` or a built-in example gave. */
  pristine?: 'url' | 'example';
  /** For a folder, a zip or a URL: what was found in its files, which the one text cannot show again. */
  findings?: Diagnostic[];
  /** The text as it was opened, once it has been edited. */
  original?: string;
}

/** Of a newly opened document, until it is known which API it is. Meanwhile it is an API of its own. */
export interface Arrival {
  /** Set if settings came with it. */
  settingsFrom?: 'file' | 'link';
  /** The API that it is known to be a version of. */
  versionOf?: string;
  /** The API that was open before it. */
  openBefore?: string;
  /** The path or URL of the document that a config names. The draft is empty until that is opened. */
  wanted?: string;
  /** The APIs that the person is asked about, and how many of their operations it has. */
  candidates?: { id: string; name: string; shared: number; total: number }[];
}

/** How far the worker has followed the page. An answer to a question that was asked under another such object is dropped. */
export interface SyncState {
  /** The revision that the worker last tried to load, whether or not that worked. */
  tried?: string;
  /** The last text that loaded. It stays in the preview while a newer one is broken. */
  good?: Draft;
  /** Set while the running worker has `good`, with what was applied to it so far. */
  held?: { settings?: Settings; overlays?: OverlayText[] };
  /** Since the person last changed anything. */
  crashes: number;
}

export interface PlaygroundState {
  draft?: Draft;
  settings: Settings;
  /** Applied to the draft in turn. They pass to the next version as the settings do. */
  overlays: OverlayText[];
  /** The API's id, which its versions share, and with it their endpoints and typed credentials. */
  project: string;
  /** The id of the version that this one was made from. */
  previousVersion?: string;
  /** Where the review of this version's changes stands. It is stored with the version. */
  review?: VersionReview;
  arrival?: Arrival;
  /** The version whose place the open one took, and whether the open one was new to this browser then. */
  back?: { id: string; project: string; isNew: boolean };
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
  sync: SyncState;
  /** Of every API. `typedHere` gives the open one's. */
  typed: Typed[];
  /** The field that should take the focus as soon as it is shown. */
  sought?: Field;
  /** Set while the editor has text that the draft does not have yet, and hands that text over. */
  flushText?(): void;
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
  sync: { crashes: 0 },
  typed: [],
};

/** Undo and redo, in `usePlayground.temporal`, cover the settings, overlays and review. The editor has its own history. */
export const usePlayground = create<PlaygroundState>()(
  temporal(() => initial, {
    partialize: ({ settings, overlays, review }) => ({ settings, overlays, review }),
    equality: (past, present) =>
      past.settings === present.settings && past.overlays === present.overlays && past.review === present.review,
    limit: 200,
  }),
);

const queue = pLimit(1);

/**
 * Edits and openings run one at a time, in the order in which the person made them, so none needs to look out for another.
 * A task must not await `inOrder`, nor may anything that `synced` waits for.
 */
export function inOrder<T>(task: () => T | Promise<T>): Promise<T> {
  usePlayground.getState().flushText?.();
  return queue(task);
}

export const hasTasks = () => queue.activeCount > 0;

export function isEdited(state: PlaygroundState, before: PlaygroundState): boolean {
  return (['draft', 'settings', 'overlays', 'project'] as const).some((key) => state[key] !== before[key]);
}

export function showTab(tab: Tab): void {
  usePlayground.setState({ tab, pane: 'inspector' });
}

/** Unlike `crypto.randomUUID`, this works on a page served over plain http too. */
export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join('-');
}
