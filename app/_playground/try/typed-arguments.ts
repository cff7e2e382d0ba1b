import { useMemo } from 'react';
import { create } from 'zustand';
import { type JsonObject, objectOf } from '../../../lib/base/json.ts';
import { usePlayground } from '../state/store.ts';
import type { Callable } from '../worker/tool-detail.ts';
import { readArguments, type Typed } from './form/arguments.ts';
import { entryOf, plainValue } from './form/entry.ts';
import { shapeOf } from './form/shape.ts';

/** By project and Callable, so that they are still there for a new version of the document. Kept in memory only. */
const useEdited = create<{ edited: ReadonlyMap<string, Typed> }>(() => ({ edited: new Map() }));

/** A tool's arguments as the form shows them, and as they are sent. Nothing may be sent while there is a `problem`. */
export function useArguments(callable: Callable) {
  const { least, form, calling } = callable;
  const key = usePlayground(({ project }) => `${project} ${callable.key}`);
  const edited = useEdited((state) => state.edited.get(key));
  const typed = useMemo((): Typed => edited ?? { entry: entryOf(least) }, [edited, least]);
  const schema = calling && objectOf(plainValue(typed.entry)).name === calling.name ? calling.form : form;
  const shape = useMemo(() => shapeOf(schema), [schema]);
  const { value: args, sent, problem } = useMemo(() => readArguments(typed, shape), [typed, shape]);
  const setTyped = (changed: Typed) =>
    useEdited.setState((state) => ({ edited: new Map(state.edited).set(key, changed) }));
  const setArgs = (changed: JsonObject) => setTyped({ entry: entryOf(changed) });
  return { typed, shape, args, sent, problem, setTyped, setArgs };
}
