/** The page's real state over a worker and a database whose answers wait until a test lets them arrive. */
import { vi } from 'vitest';
import { mergeEdits } from '../worker/merge-edits.ts';

/** A document is a line of words: its API's name, then `good`, `broken` or `fatal`. */
export const nameIn = (text = '') => text.split(' ')[0];
export const qualityOf = (text = '') => text.split(' ')[1];

/** Lets every promise run that waits for no answer. */
export const idle = () => new Promise(setImmediate);

/** One browser tab. Its storage outlasts `load`, and nothing else does. */
export function createBrowser() {
  const session = new Map();
  const faults = [];
  const check = (holds, fault) => void (holds || faults.push(fault));
  const waiting = [];
  let records = new Map();
  let worker = {};
  let transactions = Promise.resolve();
  let onCrash = () => {};

  const later = (answer, inWorker = true) =>
    new Promise((resolve, reject) => waiting.push({ arrive: () => resolve(answer()), reject, inWorker }));

  function restartEngine() {
    worker = {};
    for (const call of waiting.filter(({ inWorker }) => inWorker)) {
      waiting.splice(waiting.indexOf(call), 1);
      call.reject(new DOMException('The engine was restarted.', 'AbortError'));
    }
  }

  const withDocument = (answer) =>
    later(() => (worker.draft ? answer() : Promise.reject(new DOMException('No document.', 'AbortError'))));
  const signatureOf = ({ text }) => ({ title: nameIn(text), hosts: [], operations: [{ key: `GET /${nameIn(text)}` }] });
  const engine = {
    load: (draft) =>
      later(() => {
        if (qualityOf(draft.text) === 'fatal') return Promise.reject(new Error('A bug'));
        if (qualityOf(draft.text) === 'broken') return { message: draft.revision };
        worker.loaded = draft;
        return undefined;
      }),
    apply: (settings, revision, overlays) =>
      later(() => {
        const draft = [worker.draft, worker.loaded].find((known) => known?.revision === revision);
        check(draft, 'Applied settings to a text that the worker does not have');
        Object.assign(worker, { draft, settings, overlays });
        return { revision, title: nameIn(draft?.text), rows: [] };
      }),
    readTyped: (settings, { field, text, base }) =>
      withDocument(() => {
        if (text.startsWith('wrong')) return { problem: text };
        const alone = { ...base, [field.name]: text };
        return { settings: mergeEdits(base, alone, settings), base: alone };
      }),
    tick: ({ exclude = [] }, { keys }) => withDocument(() => ({ exclude: [...exclude, ...keys] })),
    origins: () => withDocument(() => [worker.settings.baseUrl ?? 'default']),
    loadedSignature: () => later(() => signatureOf(worker.loaded)),
    storedSignature: (draft) => later(() => signatureOf(draft)),
    hasEarlier: async () => true,
    loadEarlier: async () => {},
    withholdNew: (_, { settings }) => later(() => ({ settings, waiting: {}, added: [] })),
  };

  /** Transactions run in order, and one that has not been committed leaves no trace. */
  function table(_mode, task) {
    const result = transactions.then(async () => {
      const copy = new Map(records);
      const commit = () => later(() => (records = copy), false);
      await later(() => {}, false);
      return task({
        get: (key) => copy.get(key),
        put: (value, key) => copy.set(key, structuredClone(value)),
        delete: (key) => copy.delete(key),
        transaction: { commit },
      });
    });
    transactions = result.catch(() => {});
    return result;
  }

  /** Starts the page, as a first visit or a reload does. */
  async function load() {
    waiting.length = 0;
    [worker, transactions] = [{}, Promise.resolve()];
    vi.resetModules();
    vi.stubGlobal('window', {}).stubGlobal('document', {});
    vi.stubGlobal(
      'BroadcastChannel',
      class {
        postMessage() {}
      },
    );
    vi.stubGlobal('sessionStorage', {
      getItem: (key) => session.get(key),
      setItem: (key, value) => session.set(key, value),
      removeItem: (key) => session.delete(key),
    });
    vi.doMock('sonner', () => ({
      toast: Object.assign(() => 1, { dismiss() {}, warning() {}, error: (text) => faults.push(text) }),
    }));
    vi.doMock('./costs.ts', () => ({ countTokens() {} }));
    vi.doMock('../start/examples.ts', () => ({ EXAMPLES: [{ name: 'Example', text: async () => 'example good' }] }));
    vi.doMock('../engine/engine.ts', () => ({
      engine: () => engine,
      restartEngine,
      onEngineCrash(listener) {
        onCrash = listener;
      },
    }));
    vi.doMock('idb-keyval', () => ({
      createStore: () => table,
      promisifyRequest: async (request) => (request?.commit ? request.commit() : structuredClone(request)),
      get: (key, database) => database('readonly', (store) => structuredClone(store.get(key))),
      getMany: (keys, database) => database('readonly', (store) => structuredClone(keys.map(store.get))),
    }));
    const page = {
      ...(await import('./store.ts')),
      ...(await import('./sync.ts')),
      ...(await import('./edits.ts')),
      ...(await import('./drafts.ts')),
      ...(await import('../apis/arrival.ts')),
      ...(await import('../curate/ticks.ts')),
      ...(await import('../try/credentials.ts')),
    };
    for (const start of [page.startSync, page.followTyped, page.startDrafts]) start();
    return page;
  }

  /** False if the page asks the person to stay, which they do. */
  async function leave() {
    const preventDefault = vi.fn();
    window.onbeforeunload({ preventDefault });
    await idle();
    if (preventDefault.mock.calls.length === 0) window.onpagehide();
    return preventDefault.mock.calls.length === 0;
  }

  return {
    session,
    faults,
    check,
    waiting,
    later,
    load,
    leave,
    worker: () => worker,
    stored: (id) => records.get(`version:${id}`),
    crash() {
      restartEngine();
      onCrash();
    },
  };
}
