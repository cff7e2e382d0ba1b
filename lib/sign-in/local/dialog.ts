import type { DeviceAuthorization } from '../../call/auth/oauth-flows.ts';
import type { SecurityScheme } from '../../mapping/catalog.ts';

/** What a person must know before they give a credential. */
export interface Destination {
  /** On one line. */
  title: string;
  /** The API's origins. */
  origins: string[];
  providerOrigins: string[];
  scopes: string[];
}

export interface Field {
  label: string;
  isSecret?: boolean;
  /** Shown for a field that may stay empty: when to leave it so. */
  unless?: string;
}

/** How a sign-in talks to the person: at a terminal, or on a page. Its texts may quote a document. */
export interface Dialog {
  /** False when answers are piped in, so that only what cannot be done without is asked. */
  isInteractive: boolean;
  introduce(destination: Destination): void;
  /** Goes before the next question. */
  say(text: string): void;
  choose(question: string, options: string[]): Promise<number>;
  /** If the first stays empty, the others need not be asked. */
  ask(fields: Field[]): Promise<string[]>;
  /** The scheme's own value, as its variable would hold it. */
  askKey(scheme: SecurityScheme): Promise<string | undefined>;
  /** Leads the person to the provider. `onPasted` takes the address at which a browser elsewhere ended. */
  browse(url: string, onPasted: (address: string) => boolean): Promise<void>;
  showCode(device: DeviceAuthorization): Promise<void>;
}
