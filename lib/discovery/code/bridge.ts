import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { freshMark, isLongDecimal, quoteNumbers } from '../../base/exact-json.ts';
import { type FromWorker, LIMITS, type ScriptRequest } from './protocol.ts';

/** How the script's function ended: with the JSON of its value, or by throwing. */
export type Settled = { json: string } | { thrown: string; stack?: string };

export interface Bridge {
  /** The arguments of the prelude. */
  handles: QuickJSHandle[];
  /** JSON text with each long decimal as a marked string, or undefined when it has none. */
  markDecimals(json: string): string | undefined;
  /** Requests that have no reply yet. */
  pending: number;
  settled?: Settled;
}

/** The script's only ways out. Their limits are kept here, where it cannot reach them. */
export function createBridge(vm: QuickJSContext, post: (message: FromWorker) => void): Bridge {
  const used = { calls: 0, lookups: 0, logChars: 0, sentChars: 0 };

  const send = vm.newFunction('send', (methodHandle, jsonHandle) => {
    const method = vm.getString(methodHandle) as ScriptRequest['method'];
    const kind = method === 'call' ? 'calls' : 'lookups';
    if (used[kind] >= LIMITS[kind]) throw new Error(`A script makes at most ${LIMITS[kind]} ${kind}.`);
    const json = vm.getString(jsonHandle);
    used.sentChars += json.length;
    if (used.sentChars > LIMITS.messageChars) {
      throw new Error(`A script sends at most ${LIMITS.messageChars} characters of arguments.`);
    }
    used[kind]++;
    bridge.pending++;
    const id = used.calls + used.lookups;
    post({ type: 'request', id, method, json });
    return vm.newNumber(id);
  });

  const log = vm.newFunction('log', (handle) => {
    const room = LIMITS.logChars - used.logChars;
    if (room < 0) return;
    const text = vm.getString(handle);
    used.logChars += text.length + 1;
    post({ type: 'log', text: text.length < room ? text : `${text.slice(0, room)}\n[Further logs are left out.]` });
  });

  const finish = vm.newFunction('finish', (kind, handle, stack) => {
    const text = vm.getString(handle);
    if (vm.getString(kind) === 'failed') bridge.settled = { thrown: text, stack: vm.getString(stack) };
    else if (text.length > LIMITS.messageChars) bridge.settled = { thrown: 'The value is too large. Return less.' };
    else bridge.settled = { json: text };
  });

  const mark = freshMark();
  function markDecimals(json: string): string | undefined {
    const marked = quoteNumbers(json, isLongDecimal, mark);
    return marked.length === json.length ? undefined : marked;
  }
  const markForScript = vm.newFunction('markDecimals', (handle) => {
    const marked = markDecimals(vm.getString(handle));
    return marked === undefined ? vm.undefined : vm.newString(marked);
  });

  const bridge: Bridge = { handles: [send, log, finish, markForScript, vm.newString(mark)], markDecimals, pending: 0 };
  return bridge;
}
