import { useMemo } from 'react';
import { create } from 'zustand';
import { type JsonObject, objectOf } from '../../../lib/base/json.ts';
import { usePlayground } from '../state/store.ts';
import type { Callable } from '../worker/tool-detail.ts';
import { readArguments, type Typed } from './form/arguments.ts';
import { entryOf, plainValue } from './form/entry.ts';
import { shapeOf } from './form/shape.ts';

/** By each Callable's key, once the person has changed the sample. Kept in memory only. */
const useEdited = create<{ edited: ReadonlyMap<string, Typed> }>(() => ({ edited: new Map() }));

usePlayground.subscribe((state, before) => {
  if (state.project !== before.project) useEdited.setState(useEdited.getInitialState(), true);
});

/** A tool's arguments as the form shows them, and as they are sent. Nothing may be sent while there is a `problem`. */
export function useArguments({ key, least, form, calling }: Callable) {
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
