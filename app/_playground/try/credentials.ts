/** The credentials that are typed for live calls. They are kept in memory only. */

import { toast } from 'sonner';
import { create } from 'zustand';
import { filterValues } from '../../../lib/base/json.ts';
import { engine } from '../engine/engine.ts';
import { usePlayground } from '../state/store.ts';
import { assertUnchanged, settled } from '../state/sync.ts';
import type { Overview } from '../worker/views.ts';

type Values = Record<string, string>;

export interface Credentials {
  /** By header. They go to these origins and no others. */
  values: Values;
  origins: string[];
  /** The preview that the origins were read from. */
  overview: Overview;
}

interface CredentialsState {
  byProject: Record<string, Credentials>;
  /** Just typed. Whom they are for is known once a base URL that was typed before them has been applied. */
  unbound: Values;
}

export const useCredentials = create<CredentialsState>(() => ({ byProject: {}, unbound: {} }));

export function valuesFor(origins: readonly string[], credentials: Credentials | undefined): Values {
  return credentials?.origins.join(' ') === origins.join(' ') ? credentials.values : {};
}

/** The whole credential goes: what was bound before may be only its first letters, or the one that it replaced. */
function dropUnbound(project: string): void {
  const { byProject, unbound } = useCredentials.getState();
  if (Object.keys(unbound).length === 0) return;
  const bound = byProject[project];
  const values = filterValues(bound?.values ?? {}, (_, header) => !(header in unbound));
  useCredentials.setState({
    unbound: {},
    byProject: { ...byProject, ...(bound && { [project]: { ...bound, values } }) },
  });
  toast.warning('The credential was cleared: another edit came before its server was known. Type it again.', {
    id: 'credential',
    duration: 15_000,
  });
}

// What is edited after a credential was typed must not decide where it goes.
usePlayground.subscribe(({ draft, settings, typed }, before) => {
  const isEdited =
    typed === before.typed
      ? draft !== before.draft || settings !== before.settings
      : typed.some((each) => each.status === 'typing' && !before.typed.includes(each));
  if (isEdited) dropUnbound(before.project);
});

let binding: Promise<unknown> | undefined;

export function typeCredential(header: string, value: string): void {
  const { project } = usePlayground.getState();
  useCredentials.setState(({ unbound }) => ({ unbound: { ...unbound, [header]: value } }));
  const latest: Promise<unknown> = bind(project).catch(() => binding === latest && dropUnbound(project));
  binding = latest;
}

async function bind(project: string): Promise<void> {
  const state = await settled();
  const origins = await engine().origins();
  assertUnchanged({ ...state, project });
  useCredentials.setState(({ byProject, unbound }) => {
    const values = { ...valuesFor(origins, byProject[project]), ...unbound };
    return { byProject: { ...byProject, [project]: { values, origins, overview: state.overview } }, unbound: {} };
  });
}

/** A credential travels in a header, and pasting often brings along a character that none can hold. */
export function credentialProblem(value: string): string | undefined {
  const [found] = /[^\t\x20-\x7e\xa0-\xff]/u.exec(value.trim()) ?? [];
  if (!found) return undefined;
  const code = `U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`;
  const name = /[\p{C}\p{Z}]/u.test(found) ? `an invisible character (${code})` : `the character ${found}`;
  return `The credential holds ${name}, which cannot be sent. Type or paste it again.`;
}

/** Those of `headers` that were typed for exactly these origins. */
export async function credentialHeaders(project: string, origins: string[], headers: string[]): Promise<Values> {
  await binding;
  const typed = Object.entries(valuesFor(origins, useCredentials.getState().byProject[project]));
  const used = typed.filter(([header]) => headers.includes(header));
  const problem = used.map(([, value]) => credentialProblem(value)).find(Boolean);
  if (problem) throw new Error(problem);
  return Object.fromEntries(used.map(([header, value]) => [header, value.trim()]));
}
