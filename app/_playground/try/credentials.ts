/** The credentials that are typed for live calls. They are kept in memory only. */

import { toast } from 'sonner';
import { create } from 'zustand';
import { filterValues } from '../../../lib/base/json.ts';
import { engine } from '../engine/engine.ts';
import { whenSettled } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { typedIn } from '../state/typed.ts';
import type { Overview } from '../worker/views.ts';

export const BASE_URL = { kind: 'setting', name: 'baseUrl' } as const;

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

/** It is bound in its turn, so the edits that were made before it decide where it goes, and no later one can. */
export function typeCredential(header: string, value: string): void {
  const { project } = usePlayground.getState();
  const typedUrl = typedIn(usePlayground.getState(), BASE_URL)?.text.trim();
  const others = (values: Values) => filterValues(values, (_, name) => name !== header);
  const isLatest = () => useCredentials.getState().unbound[header] === value;
  const keep = (credentials: Credentials | undefined) =>
    useCredentials.setState(({ byProject, unbound }) => ({
      byProject: { ...byProject, ...(credentials && { [project]: credentials }) },
      unbound: others(unbound),
    }));
  const bound = () => useCredentials.getState().byProject[project];

  useCredentials.setState(({ unbound }) => ({ unbound: { ...unbound, [header]: value } }));
  whenSettled(async ({ overview, project: open, settings: { baseUrl = '' } }) => {
    if (open !== project || baseUrl !== (typedUrl ?? baseUrl)) throw new Error('Its server is no longer shown.');
    const origins = await engine().origins();
    if (isLatest()) keep({ values: { ...valuesFor(origins, bound()), [header]: value }, origins, overview });
  }).catch(() => {
    if (!isLatest()) return;
    // The whole credential goes: what was bound before may be only its first letters, or the one that it replaced.
    const before = bound();
    keep(before && { ...before, values: others(before.values) });
    toast.warning('The credential was cleared: another edit came before its server was known. Type it again.', {
      id: 'credential',
      duration: 15_000,
    });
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

/** Those of `headers` that were typed for exactly these origins. Await `settled` first. */
export function credentialHeaders(project: string, origins: string[], headers: string[]): Values {
  const typed = Object.entries(valuesFor(origins, useCredentials.getState().byProject[project]));
  const used = typed.filter(([header]) => headers.includes(header));
  const problem = used.map(([, value]) => credentialProblem(value)).find(Boolean);
  if (problem) throw new Error(problem);
  return Object.fromEntries(used.map(([header, value]) => [header, value.trim()]));
}
