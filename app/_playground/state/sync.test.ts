import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createStore } from 'zustand';
import { mergeEdits } from '../worker/merge-edits.ts';
import { usePlayground } from './store.ts';
import { crashed, draftReplaced, retried } from './sync-machine.ts';
import { createSync } from './sync-runner.ts';
import { submitted, takenBack, typedHere, typedIn, typing } from './typed.ts';

const FIELDS = [
  { kind: 'setting', name: 'baseUrl' },
  { kind: 'setting', name: 'instructions' },
];
const turn = () => new Promise(setImmediate);

/** The real machine and runner over a worker whose answers wait until the test lets them arrive. */
function createPage() {
  const store = createStore(() => usePlayground.getInitialState());
  const { getState, setState } = store;
  const faults = [];
  const check = (holds, fault) => void (holds || faults.push(fault));
  const waiting = [];
  const stored = new Map();
  /** The last text typed for each API and field, unless it was taken back. */
  const typed = new Map();
  /** The entries of `exclude` that each API was told it has. */
  const unticked = [];
  const pageSizes = new Map();
  let worker = {};
  let serial = 0;
  let unanswered = 0;

  const later = (answer, inWorker = true) =>
    new Promise((resolve, reject) => waiting.push({ arrive: () => resolve(answer()), reject, inWorker }));
  function restartEngine() {
    worker = {};
    for (const call of waiting.filter(({ inWorker }) => inWorker)) {
      waiting.splice(waiting.indexOf(call), 1);
      call.reject(new DOMException('The engine was restarted.', 'AbortError'));
    }
  }
  const engine = {
    load: (draft) =>
      later(() => {
        if (draft.text === 'fatal') return Promise.reject(new Error('A bug'));
        if (draft.text === 'broken') return { message: draft.revision };
        worker.loaded = draft;
        return undefined;
      }),
    apply: (settings, revision, overlays) =>
      later(() => {
        const draft = [worker.draft, worker.loaded].find((known) => known?.revision === revision);
        check(draft, 'Applied settings to a text that the worker does not have');
        check(draft?.name === settings.namespace, "Applied another API's settings");
        Object.assign(worker, { draft, settings, overlays });
        return { revision, title: draft?.name };
      }),
    readTyped: (settings, { field, text, base }) =>
      later(() => {
        if (text.startsWith('wrong')) return { problem: text };
        const alone = { ...base, [field.name]: text };
        return { settings: mergeEdits(base, alone, settings), base: alone };
      }),
  };
  /** A document arrives without settings, and gets those of its API once it has been read. */
  async function recognise() {
    const { draft, project } = getState();
    if (project === draft.name) return;
    await later(() => {}, false);
    if (getState().draft.id !== draft.id) return;
    setState({ project: draft.name, settings: stored.get(draft.name) ?? { namespace: draft.name } });
  }
  const sync = createSync({ store, engine: () => engine, restartEngine, recognise });
  sync.start();
  store.subscribe(({ project, settings, draft, overview }) => {
    if (project === draft?.name) stored.set(project, settings);
    check(!overview || overview.title === draft.name, 'Showed the preview of another API');
  });

  function track(promise) {
    unanswered++;
    promise.catch(() => {}).finally(() => unanswered--);
  }
  const edit = (text) => setState(({ draft }) => ({ draft: { ...draft, text, revision: `r${serial++}` } }));
  /** Fields and checkboxes are on screen only beside a preview. */
  const withPreview = (action) => (value) => getState().overview && action(value);

  const actions = {
    open([name, text]) {
      const draft = { id: `d${serial++}`, revision: `r${serial++}`, name, text };
      setState({ draft, project: draft.id, settings: {}, overlays: [], flushText: undefined, ...draftReplaced() });
    },
    edit,
    editSlowly: (text) =>
      setState({
        flushText() {
          setState({ flushText: undefined });
          edit(text);
        },
      }),
    change: withPreview(() => {
      pageSizes.set(getState().project, ++serial);
      setState(({ settings }) => ({ settings: { ...settings, pageSize: serial } }));
    }),
    overlay: () => setState({ overlays: [{ name: `o${serial++}`, text: '' }] }),
    untick: withPreview(() => {
      const [{ draft }, entry] = [getState(), `op${serial++}`];
      const without = (settings) => ({ settings: { ...settings, exclude: [...(settings.exclude ?? []), entry] } });
      const done = sync.editSettings((settings) => later(() => without(settings)));
      track(done.then(() => getState().draft.id === draft.id && unticked.push([draft.name, entry])));
    }),
    type: withPreview(([field, start]) => {
      const text = `${start}${serial++}`;
      typed.set(`${getState().project} ${field.name}`, { project: getState().project, field, text });
      setState((state) => typing(state, field, text));
    }),
    leave: () => setState((state) => submitted(state)),
    takeBack(field) {
      typed.delete(`${getState().project} ${field.name}`);
      setState((state) => takenBack(state, field));
    },
    send: () =>
      track(
        sync.settled().then(() => {
          const state = getState();
          check(state.draft.text === 'good' && !state.flushText, 'Went past text that was not read');
          check(typedHere(state).length === 0, 'Went past typed text');
          check(state.overview.revision === state.draft.revision, 'Went ahead with an old preview');
          check(worker.draft?.revision === state.draft.revision, 'Went ahead with an old text');
          check(
            worker.settings === state.settings && worker.overlays === state.overlays,
            'Went ahead with old settings',
          );
        }),
      ),
    task: () => track(sync.withProgress('Working', () => later(() => {}))),
    cancel: () => getState().work?.cancel(),
    crash() {
      restartEngine();
      setState(crashed);
    },
    retry: () => setState(retried),
    answer: (which = 0) => waiting.splice(which % waiting.length, 1)[0]?.arrive(),
  };

  async function act(name, value) {
    actions[name](value);
    await turn();
    for (const { project, field, text } of typed.values()) {
      const shown = typedIn({ ...getState(), project }, field)?.text ?? stored.get(project)[field.name];
      check(shown === text, 'Lost typed text');
    }
    for (const [project, entry] of unticked) check(stored.get(project).exclude?.includes(entry), 'Lost a restriction');
    for (const [project, size] of pageSizes) check(stored.get(project).pageSize === size, 'Lost a change');
    expect(faults).toEqual([]);
  }

  async function finish() {
    for (let answers = 0; waiting.length > 0; answers++) {
      expect(answers, 'The work has no end').toBeLessThan(200);
      await act('answer');
    }
    expect({ unanswered, work: getState().work }).toEqual({ unanswered: 0, work: undefined });
  }

  return { getState, sync, act, finish };
}

const text = fc.constantFrom('good', 'good', 'good', 'good', 'broken', 'fatal');
const field = fc.constantFrom(...FIELDS);
const action = (name, value = fc.constant(undefined), weight = 1) => ({
  arbitrary: fc.tuple(fc.constant(name), value),
  weight,
});
const anyAction = fc.oneof(
  action('answer', fc.nat(3), 16),
  action('open', fc.tuple(fc.constantFrom('pets', 'shop'), text)),
  action('type', fc.tuple(field, fc.constantFrom('right', 'right', 'wrong')), 3),
  action('takeBack', field),
  action('send', undefined, 3),
  ...['edit', 'editSlowly'].map((name) => action(name, text)),
  ...['change', 'overlay', 'untick', 'leave', 'task', 'cancel', 'crash', 'retry'].map((name) => action(name)),
);

async function openPets() {
  const page = createPage();
  await page.act('open', ['pets', 'good']);
  await page.finish();
  return page;
}

test('whatever happens in whatever order, nothing is lost, nothing stale gets out, and the page recovers', async () => {
  const property = fc.asyncProperty(fc.array(anyAction, { maxLength: 60, size: 'max' }), async (actions) => {
    const { act, finish, getState, sync } = await openPets();
    for (const [name, value] of actions) await act(name, value);
    await finish();
    const { draft, overview, documentProblem } = getState();
    if (draft.text !== 'good') expect(documentProblem).toBeDefined();
    else if (!documentProblem?.retry) expect([overview.revision, documentProblem]).toEqual([draft.revision, undefined]);

    await act('editSlowly', 'good');
    await act('send');
    await finish();
    const outcome = await sync.settled().then(
      () => 'passed',
      (error) => error.message,
    );
    const isRefused = typedHere(getState()).some(
      ({ text, problem }) => text.startsWith('wrong') || /keeps stopping|cancelled/.test(problem),
    );
    expect(outcome).toMatch(isRefused ? /^Your edit of \w+ was not applied/ : /^passed$/);
  });
  await fc.assert(property, { seed: 18, numRuns: 1000 });
});

test('a broken text keeps the last preview, also through a crash, and shuts the gate', async () => {
  const { act, finish, getState, sync } = await openPets();
  const { revision } = getState().draft;
  await act('edit', 'broken');
  await finish();
  await act('crash');
  await finish();
  expect(getState().overview.revision).toBe(revision);
  await expect(sync.settled()).rejects.toThrow('The document has an error.');
});

test('the third crash in a row gives up until the person retries', async () => {
  const { act, finish, getState } = await openPets();
  for (const name of ['crash', 'crash', 'change', 'crash', 'crash']) await act(name);
  expect(getState().documentProblem).toBeUndefined();
  await act('crash');
  await finish();
  expect(getState()).toMatchObject({ overview: undefined, documentProblem: { retry: true } });
  await act('retry');
  await finish();
  expect(getState()).toMatchObject({ overview: { title: 'pets' }, documentProblem: undefined });
});

test('text that is begun while an action waits stops the action, and is not applied half typed', async () => {
  const { act, finish, getState, sync } = await openPets();
  await act('change');
  const outcome = sync.settled().catch((error) => error.message);
  await act('type', [FIELDS[0], 'right']);
  await finish();
  expect(await outcome).toContain('changed in the meantime');
  expect(getState().settings.baseUrl).toBeUndefined();
});
