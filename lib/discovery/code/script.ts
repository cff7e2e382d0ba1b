import variant from '@jitl/quickjs-singlefile-browser-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { transform } from 'sucrase';
import { freshMark } from '../../base/exact-json.ts';
import { PRELUDE } from './prelude.ts';
import { type FromWorker, LIMITS, OUT_OF_CPU, type ScriptEnd, type ScriptRequest, type ToWorker } from './protocol.ts';

type Post = (message: FromWorker) => void;

/** How the script's function ended: with the JSON of its value, or by throwing. */
type Settled = { json: string } | { thrown: string; stack?: string };

interface Bridge {
  /** The arguments of the prelude. */
  handles: QuickJSHandle[];
  /** Requests that have no reply yet. */
  pending: number;
  settled?: Settled;
}

/** The script's only ways out. Their limits are kept here, where it cannot reach them. */
function createBridge(vm: QuickJSContext, post: Post): Bridge {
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

  const bridge: Bridge = { handles: [send, log, finish, vm.newString(freshMark())], pending: 0 };
  return bridge;
}

const PAGES_PER_MB = 16;
const INITIAL_MB = 16;
/** A larger stack overflows the host's own before QuickJS notices. */
const STACK_BYTES = 256 * 1024;
const MAX_MESSAGE_LENGTH = 2000;

/** The worker's side: give it a way to post, and hand it each message that arrives. It runs one script. */
export function serveScript(post: Post): (message: ToWorker) => void {
  const script = createScript(post);
  return (message) => {
    script
      .then((step) => {
        post({ type: 'busy' });
        post(step(message) ?? { type: 'idle' });
      })
      .catch((error) => post(hostFailure(error)));
  };
}

/** Gives a function that runs the script until it ends or waits. Handles are freed when the worker ends. */
async function createScript(post: Post): Promise<(message: ToWorker) => ScriptEnd | undefined> {
  // QuickJS's own limit checks single allocations only; the size of the Wasm memory caps their sum.
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MB * PAGES_PER_MB,
    maximum: LIMITS.megabytes * PAGES_PER_MB,
  });
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  const vm = runtime.newContext();
  const bridge = createBridge(vm, post);
  const prelude = vm.unwrapResult(vm.evalCode(PRELUDE, 'prelude'));
  const entries = vm.unwrapResult(vm.callFunction(prelude, vm.undefined, ...bridge.handles));
  const enter = (name: string, ...args: QuickJSHandle[]) =>
    vm.callFunction(vm.getProp(entries, name), vm.undefined, ...args).error;
  let forgotAwait = false;
  let cpuLeft = LIMITS.cpuSeconds * 1000;

  function deliver(message: ToWorker): QuickJSHandle | undefined {
    if (message.type === 'reply') {
      bridge.pending--;
      return vm.newString(message.json).consume((json) => enter('settle', vm.newNumber(message.id), json));
    }
    const main = vm.evalCode(stripTypes(message.code), 'script');
    return main.error ? main.error : enter('start', main.value);
  }

  function uncaught(handle: QuickJSHandle): Settled {
    const error = vm.dump(handle);
    return { thrown: error?.message ? `${error.name}: ${error.message}` : 'null', stack: error?.stack };
  }

  return (message) => {
    const deadline = performance.now() + cpuLeft;
    runtime.setInterruptHandler(() => performance.now() > deadline);
    const error = deliver(message) ?? runtime.executePendingJobs().error;
    cpuLeft = deadline - performance.now();
    const settled = error ? uncaught(error) : bridge.settled;
    if (settled && 'thrown' in settled) {
      return failure(cpuLeft < 0 ? OUT_OF_CPU : explain(settled.thrown, wasmMemory), settled.stack);
    }
    if (cpuLeft < 0) return failure(OUT_OF_CPU);
    // Calls that the script did not await are still seen through.
    if (settled && bridge.pending > 0 && !forgotAwait) {
      forgotAwait = true;
      post({ type: 'log', text: '[The script ended without awaiting a call, so its result or error is lost.]' });
    }
    if (bridge.pending > 0) return undefined;
    if (!settled) return failure('It waits for a promise that nothing will settle.');
    return { type: 'done', json: settled.json || undefined };
  };
}

/** The wrapper shares the first line, and sucrase keeps lines, so that errors name the author's own. Fences go too. */
function stripTypes(code: string): string {
  const body = code.replace(/^(\s*)```\w*([\s\S]*)```\s*$/, '$1$2');
  return transform(`(async function () {${body}\n})`, { transforms: ['typescript'], disableESTransforms: true }).code;
}

function explain(thrown: string, memory: WebAssembly.Memory): string {
  // With no memory left for an Error, QuickJS throws null.
  const full = memory.buffer.byteLength > 0.9 * LIMITS.megabytes * 2 ** 20;
  if (thrown === 'InternalError: out of memory' || (thrown === 'null' && full)) {
    return `It ran out of memory: the limit is ${LIMITS.megabytes} MB.`;
  }
  return thrown === 'null' ? 'It threw null.' : thrown;
}

function failure(message: string, stack = ''): ScriptEnd {
  const line = Number(/\bscript:(\d+)/.exec(stack)?.[1]) || undefined;
  return { type: 'failed', message: message.slice(0, MAX_MESSAGE_LENGTH), line };
}

/** What is thrown outside QuickJS: mostly sucrase's syntax errors, which carry a position. */
function hostFailure(error: Error & { loc?: { line: number } }): ScriptEnd {
  return { type: 'failed', message: String(error).replace(/ \(\d+:\d+\)$/, ''), line: error.loc?.line };
}
