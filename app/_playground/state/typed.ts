/** Text that was typed into a field and is not part of the settings yet. */
import type { Settings } from '../../../lib/settings/schema.ts';

export type Field =
  | { kind: 'yaml' }
  | { kind: 'setting'; name: keyof Settings }
  /** `entry` is the operation's name under `operations`, and `key` its place in the tool list. */
  | { kind: 'operation'; name: 'name' | 'description' | 'select'; key: string; entry: string };

export interface Typed {
  /** The API that it was typed for. */
  project: string;
  field: Field;
  text: string;
  /** The settings that the text is an edit of. What has changed elsewhere since then is kept. */
  base: Settings;
  /** Applied text stays in its field until the preview has caught up. */
  status: 'typing' | 'submitted' | 'refused' | 'applied';
  problem?: string;
}

/** The part of the store that these functions read. */
interface State {
  typed: Typed[];
  project: string;
  settings: Settings;
}

export function labelOf(field: Field): string {
  if (field.kind === 'yaml') return 'the settings YAML';
  return field.kind === 'setting' ? field.name : `the ${field.name} of ${field.key}`;
}

export function typedHere({ typed, project }: State): Typed[] {
  return typed.filter((each) => each.project === project);
}

export function typedIn(state: State, field: Field): Typed | undefined {
  return typedHere(state).find((each) => labelOf(each.field) === labelOf(field));
}

export function refusedEdit(state: State): Typed | undefined {
  return typedHere(state).find(({ status }) => status === 'refused');
}

export function takenBack(state: State, field: Field): Pick<State, 'typed'> {
  const before = typedIn(state, field);
  return { typed: state.typed.filter((each) => each !== before) };
}

export function typing(state: State, field: Field, text: string): Pick<State, 'typed'> {
  const base = typedIn(state, field)?.base ?? state.settings;
  return { typed: [...takenBack(state, field).typed, { project: state.project, field, text, base, status: 'typing' }] };
}

/** Hands all that is being typed to the worker. Text in `again` is checked even if it was refused before. */
export function submitted(state: State, again?: Field): Pick<State, 'typed'> {
  const repeated = again && typedIn(state, again);
  const isDue = (each: Typed) => each.status === 'typing' || (each === repeated && each.status === 'refused');
  return { typed: state.typed.map((each) => (isDue(each) ? { ...each, status: 'submitted' } : each)) };
}

export type Verdict = { settings: Settings; base: Settings } | { problem: string };
