/** What the worker tells the page about the whole document. It holds no schemas, so that it stays small. */
import type { SkippedOperation, Unmatched } from '../../../lib/mapping/catalog.ts';
import type { Settings } from '../../../lib/settings/schema.ts';

export type Effect = 'read' | 'write' | 'destructive';

/** One operation, whether or not it is a tool. */
export interface Row {
  key: string;
  method: string;
  path: string;
  /** The tool's name, or the raw name of an operation that cannot be one. */
  name: string;
  summary: string;
  /** The first tag, or the start of the path where many operations have none. */
  tag?: string;
  effect: Effect;
  /** Set for a write that looks like a read. */
  likelyRead?: boolean;
  on: boolean;
  pinned: boolean;
  /** Why ticking cannot make it a tool. */
  skipped?: Pick<SkippedOperation, 'cause' | 'reason'>;
}

export interface OverlayReport {
  name: string;
  actions: number;
  /** Whether the document came with all its actions applied, as a bundle's does. */
  isIncluded: boolean;
  problemCount: number;
  /** The first few, errors before warnings. */
  problems: { line: number; isError: boolean; message: string }[];
}

export interface Overview {
  revision: string;
  title: string;
  /** What clients' configs call this server. */
  serverName: string;
  version: string;
  declaredVersion: string;
  rows: Row[];
  toolCount: number;
  disclosure: { mode: 'all' | 'search' | 'code'; reason: string; setting: NonNullable<Settings['disclosure']> };
  /** Why a server would refuse these settings. The rows then come from the nearest settings that work. */
  settingsProblems: string[];
  /** The first few restrictions that match nothing. */
  unmatched: Unmatched[];
  overlays: OverlayReport[];
  /** Changes whenever the token counts may have changed. */
  costStamp: string;
}

export interface DocumentProblem {
  message: string;
  position?: { line: number; column: number };
  /** Whether reading the same text again may work. */
  retry?: boolean;
}
