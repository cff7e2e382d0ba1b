import { useState } from 'react';
import { create } from 'zustand';
import type { JsonObject } from '../../../lib/base/json.ts';
import { usePlayground } from '../state/store.ts';
import type { Callable } from '../worker/tool-detail.ts';

/** By tool name and schema, once the person has changed the sample. Kept in memory only. */
export const useEdited = create<{ edited: ReadonlyMap<string, JsonObject> }>(() => ({ edited: new Map() }));

usePlayground.subscribe((state, before) => {
  if (state.project !== before.project) useEdited.setState(useEdited.getInitialState(), true);
});

/** The key under `edited`. */
export function identityOf({ name, schema }: Callable): string {
  return JSON.stringify([name, schema]);
}

/** A tool's arguments as the form shows them, and as they are sent. */
export function useArguments(callable: Callable) {
  const identity = identityOf(callable);
  const args = useEdited((state) => state.edited.get(identity)) ?? callable.least;
  const [typed, setTyped] = useState<{ args: JsonObject; sent?: JsonObject }>();

  function setArgs(changed: JsonObject, asSent?: JsonObject) {
    setTyped({ args: changed, sent: asSent });
    useEdited.setState(({ edited }) => ({ edited: new Map(edited).set(identity, changed) }));
  }
  return { args, sent: (typed?.args === args && typed.sent) || args, setArgs };
}
