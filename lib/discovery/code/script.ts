import variant from '@jitl/quickjs-singlefile-browser-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
} from 'quickjs-emscripten-core';
import { transform } from 'sucrase';
import { PRELUDE } from './prelude.ts';
import { type FromWorker, LIMITS, type ScriptEnd, type ScriptRequest, type ToWorker } from './protocol.ts';

type Post = (message: FromWorker) => void;

const PAGES_PER_MB = 16;
const INITIAL_MB = 16;
/** A larger stack overflows the host's own before QuickJS notices. */
const STACK_BYTES = 256 * 1024;
const MAX_MESSAGE_LENGTH = 2000;

/** The worker's side: give it a way to post, and hand it each message that arrives. It runs one script. */
export function serveScript(post: Post): (message: ToWorker) => void {
  const script = createContext().then((vm) => createScript(vm, post));
  return (message) => {
    script.then((receive) => receive(message)).catch((error) => post(failure(String(error), '')));
  };
}

async function createContext(): Promise<QuickJSContext> {
  // QuickJS's own limit checks single allocations only; the size of the Wasm memory caps their sum.
  const wasmMemory = new WebAssembly.Memory({
    initial: INITIAL_MB * PAGES_PER_MB,
    maximum: LIMITS.megabytes * PAGES_PER_MB,
  });
  const runtime = (await newQuickJSWASMModuleFromVariant(newVariant(variant, { wasmMemory }))).newRuntime();
  runtime.setMaxStackSize(STACK_BYTES);
  return runtime.newContext();
}

/** Handles are never freed one by one: the worker ends with the script. */
function createScript(vm: QuickJSContext, post: Post): (message: ToWorker) => void {
  const bridge = createBridge(vm, post);
  const prelude = vm.unwrapResult(vm.evalCode(PRELUDE, 'prelude'));
  const entries = vm.unwrapResult(vm.callFunction(prelude, vm.undefined, ...bridge.functions));
  let cpuLeft = LIMITS.cpuSeconds * 1000;

  function enter(message: ToWorker): QuickJSHandle | undefined {
    if (message.type === 'reply') {
      bridge.state.pending--;
      return vm.newString(message.json).consume((json) => {
        return vm.callFunction(vm.getProp(entries, 'settle'), vm.undefined, vm.newNumber(message.id), json).error;
      });
    }
    const main = vm.evalCode(stripTypes(message.code), 'script');
    return main.error ?? vm.callFunction(vm.getProp(entries, 'start'), vm.undefined, main.value).error;
  }

  function step(message: ToWorker): ScriptEnd | undefined {
    const deadline = performance.now() + cpuLeft;
    vm.runtime.setInterruptHandler(() => performance.now() > deadline);
    const thrown = enter(message) ?? vm.runtime.executePendingJobs().error;
    cpuLeft = deadline - performance.now();
    const error = thrown && vm.dump(thrown);
    const end = thrown
      ? failure(error?.message ? `${error.name}: ${error.message}` : 'null', error?.stack)
      : bridge.state.end;
    if (cpuLeft < 0) return { ...end, type: 'failed', message: `It used more than ${LIMITS.cpuSeconds} s of CPU.` };
    // Calls that the script did not await are still seen through.
    if (end?.type === 'failed' || bridge.state.pending === 0) {
      return end ?? failure('It waits for a promise that nothing will settle.', '');
    }
    return undefined;
  }

  return (message) => {
    post({ type: 'busy' });
    try {
      post(step(message) ?? { type: 'idle' });
    } catch (error) {
      const { loc, message: text } = error as Error & { loc?: { line: number } };
      post(
        loc
          ? { type: 'failed', message: `SyntaxError: ${text.replace(/ \(\d+:\d+\)$/, '')}`, line: loc.line }
          : failure(text, ''),
      );
    }
  };
}

/** The wrapper shares the first line, and sucrase keeps lines, so that errors name the author's own. */
function stripTypes(code: string): string {
  return transform(`(async function () {${code}\n})`, { transforms: ['typescript'], disableESTransforms: true }).code;
}

/** The three functions that the prelude takes. Limits are kept here, where the script cannot reach them. */
function createBridge(vm: QuickJSContext, post: Post) {
  const state: { pending: number; end?: ScriptEnd } = { pending: 0 };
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
    state.pending++;
    post({ type: 'request', id: used.calls + used.lookups, method, json });
    return vm.newNumber(used.calls + used.lookups);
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
    if (vm.getString(kind) === 'failed') state.end = failure(text, vm.getString(stack));
    else if (text.length > LIMITS.messageChars) state.end = failure('The return value is too large. Return less.', '');
    else state.end = { type: 'done', json: text || undefined };
  });

  return { state, functions: [send, log, finish] };
}

function failure(text: string, stack: unknown): ScriptEnd {
  const line = Number(/\bscript:(\d+)/.exec(String(stack))?.[1]) || undefined;
  // With no memory left for an Error, QuickJS throws null.
  const exhausted = text === 'null' || text === 'InternalError: out of memory';
  const message = exhausted ? `It ran out of memory: the limit is ${LIMITS.megabytes} MB.` : text;
  return { type: 'failed', message: message.slice(0, MAX_MESSAGE_LENGTH), line };
}
