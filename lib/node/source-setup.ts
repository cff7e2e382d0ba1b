import type { LockedSource } from '../mapping/lock/record.ts';
import type { SourceConfig } from '../settings/config.ts';
import type { SettingsError } from '../settings/schema.ts';

/** A source before it is loaded. */
export interface SourceSetup {
  config: SourceConfig;
  /** Turns a problem with this source's settings into an error that names the flag, or the file and line. */
  explain(error: SettingsError): Promise<Error>;
  configPath?: string;
  /** `document` as the config has it, before variables and paths are resolved. */
  writtenDocument?: string;
  /** This source's part of the config's lock, if that has one. */
  locked?: LockedSource;
  /** The origin of the document's URL. */
  home?: string;
  /** The command that signs a person in to this source. A pushed or piped document has none. */
  loginCommand?: () => string;
}
