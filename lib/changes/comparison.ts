/** What changes for the tools between two versions of an API. It is plain data: `diff --json` prints it as it is. */
import type { Json } from '../base/json.ts';

export type ChangeKind =
  | 'added'
  | 'removed'
  | 'renamed'
  | 'route'
  | 'became-write'
  | 'became-read'
  | 'description'
  | 'hint'
  | 'server'
  | 'security'
  | 'body-type'
  | 'output-schema'
  | 'pin-lost'
  | 'unchecked'
  | 'unconfirmed'
  | 'argument-added'
  | 'argument-removed'
  | 'argument-renamed'
  | 'argument-required'
  | 'argument-optional'
  | 'argument-type'
  | 'argument-values'
  | 'argument-limit'
  | 'argument-default'
  /** The tool is listed differently in some other way, such as an argument's description. */
  | 'details';

export interface Marks {
  /** A call that worked may now be refused, or do something else. */
  breaks: boolean;
  /** A caller can do something that it could not. */
  widens: boolean;
}

export interface Change extends Marks {
  kind: ChangeKind;
  /** One line, with names in backticks. It never holds a setting's value. */
  message: string;
  /** Such as `limit` or `body.lines[].sku`. */
  argument?: string;
  /** What it was and is. For `added` and `removed`, why the operation was or is left out. */
  before?: Json;
  after?: Json;
}

export interface ToolVersion {
  name: string;
  /** `GET /pets/{id}` */
  key: string;
  /** Whether it only reads. */
  safe: boolean;
  tokens?: number;
}

/** Its marks are those of any of its changes. */
export interface ToolChange extends Marks {
  status: 'added' | 'removed' | 'changed';
  /** The new name, or that of a removed tool. */
  name: string;
  before?: ToolVersion;
  after?: ToolVersion;
  /** Worst first, and never empty. */
  changes: Change[];
  /** For a removed tool, an operation that may have taken its place, and the reverse. It is only a guess. */
  near?: { name: string; key: string };
}

/** An entry that has lost what it matched, or a restriction that matches nothing. It `breaks` if it stops a load. */
export interface StaleSetting extends Marks {
  /** The list or map that holds the entry, such as `['exclude']`, `['operations', 'listPets', 'fixed']` or `['overlays', FILE]`. */
  setting: string[];
  entry: string;
  /** What to write in its place, if something is likely. */
  successor?: string;
  /** Set for an entry that other tools still need: its successor goes beside it, and it should not be dropped. */
  stillUsed?: boolean;
  message: string;
}

export interface ApiVersion {
  title: string;
  version: string;
  tools: number;
  /** Of all tools, as if each were listed. */
  tokens?: number;
}

export interface Comparison {
  before: ApiVersion;
  after: ApiVersion;
  /** Only those that differ: what widens access first, then what breaks a caller, and by name within each. */
  tools: ToolChange[];
  /** New operations that get no tool, and why. */
  leftOut: { name: string; key: string; safe: boolean; reason: string }[];
  staleSettings: StaleSetting[];
  /** Wider access that belongs to no one tool, such as a lifted `readOnly` or a new origin. */
  widerAccess: string[];
}
