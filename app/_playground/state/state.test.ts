import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { createBrowser, idle, nameIn, qualityOf } from './page.fixture.ts';
import { submitted, takenBack, typedHere, typedIn, typing } from './typed.ts';

const FIELDS = [
  { kind: 'setting', name: 'baseUrl' },
  { kind: 'setting', name: 'instructions' },
];

/** A person at the page, who remembers what they did and checks that the page keeps it. */
async function visit(browser = createBrowser()) {
  const { check, waiting } = browser;
  let page = await browser.load();
  const getState = () => page.usePlayground.getState();
  const setState = (change) => page.usePlayground.setState(change);
  /** Each untick, with the version that it was made on. */
  const unticked = new Map();
  /** The base URL that was on screen when each credential was typed. */
  const meantFor = new Map();
  const versions = new Set();
  /** The text that the editor must end up with, and the last text typed into each field since the last opening. */
  let wanted = { fields: new Map() };
  let editor = {};
  let serial = 0;
  let unanswered = 0;
  let openings = 0;

  function track(promise) {
    unanswered++;
    return promise.catch(() => {}).finally(() => unanswered--);
  }
  function opening(promise, text) {
    wanted = { text, fields: new Map() };
    openings++;
    track(promise.catch((error) => check(false, error.message)).finally(() => openings--));
  }
  const textOf = (name, quality) => `${name} ${quality} ${serial++} and enough to be a document`;
  function write(quality) {
    wanted.text = textOf(nameIn(getState().draft.text), quality);
    const [from, text] = [editor, wanted.text];
    return () => page.changeText(from, text);
  }
  /** What is done to a screen that is about to be replaced may be dropped, so it is not remembered. */
  const onScreen = (action) => (value) => openings === 0 && getState().draft && action(value);
  const withPreview = (action) => onScreen((value) => getState().overview && action(value));

  const actions = {
    open([name, quality]) {
      const text = textOf(name, quality);
      opening(page.openDraft({ name, text }), text);
    },
    switchTo: (which) => versions.size > 0 && opening(page.openVersion([...versions][which % versions.size])),
    goBack: () => opening(page.goBack()),
    replace: onScreen(([name, quality]) => {
      getState().flushText?.();
      const text = textOf(name, quality);
      opening(page.changeText(editor, text, true), text);
    }),
    edit: onScreen((quality) => {
      getState().flushText?.();
      write(quality)();
    }),
    editSlowly: onScreen((quality) => {
      const commit = write(quality);
      setState({
        flushText() {
          setState({ flushText: undefined });
          commit();
        },
      });
    }),
    change: () => page.changeSettings({ pageSize: ++serial }),
    untick() {
      const { overview, draft } = getState();
      if (!overview) return;
      const key = `${overview.title} ${serial++}`;
      if (openings === 0) unticked.set(key, draft.id);
      page.tick({ action: 'off', keys: [key] });
    },
    type: withPreview(([field, start]) => {
      wanted.fields.set(field, `${start}${serial++}`);
      setState((state) => typing(state, field, wanted.fields.get(field)));
    }),
    leaveField: () => setState((state) => submitted(state)),
    takeBack(field) {
      wanted.fields.delete(field);
      setState((state) => takenBack(state, field));
    },
    typeKey: withPreview(() => {
      const key = `key${serial++}`;
      meantFor.set(key, typedIn(getState(), FIELDS[0])?.text ?? getState().settings.baseUrl ?? 'default');
      page.typeCredential('key', key);
    }),
    send: () =>
      track(
        page.whenSettled((state) => {
          const { draft, settings, overlays } = browser.worker();
          check(qualityOf(state.draft.text) === 'good' && !state.flushText, 'Went past text that was not read');
          check(
            typedHere(state).every(({ status }) => status === 'applied'),
            'Went past typed text',
          );
          check(state.overview.revision === state.draft.revision, 'Went ahead with an old preview');
          check(draft?.revision === state.draft.revision, 'Went ahead with an old text');
          check(settings === state.settings && overlays === state.overlays, 'Went ahead with old settings');
        }),
      ),
    task: () => track(page.withProgress('Working', () => browser.later(() => {}))),
    cancel: () => getState().work?.cancel(),
    crash: browser.crash,
    retry: () => page.retry(),
    async reload() {
      if (!(await browser.leave())) return;
      page = await browser.load();
      unanswered = 0;
      opening(
        page.inOrder(() => {}),
        wanted.text,
      );
    },
    answer: (which = 0) => waiting.splice(which % waiting.length, 1)[0]?.arrive(),
  };

  async function act(name, value) {
    const done = actions[name](value);
    if (name === 'reload') await done;
    await idle();
    const { draft, settings, overview, documentProblem } = getState();
    if (draft && draft.revision !== editor.revision) editor = { revision: draft.revision };
    if (draft && browser.stored(draft.id)) versions.add(draft.id);
    // Once the page has said that it gave up, the worker has no document to make a waiting untick with.
    for (const [key, id] of documentProblem?.retry ? unticked : [])
      if (id === draft?.id && !settings.exclude?.includes(key)) unticked.delete(key);

    check(!overview || overview.title === nameIn(draft.text), 'Showed the preview of another API');
    check(settings.exclude?.every((key) => nameIn(key) === nameIn(draft.text)) ?? true, "Got another API's untick");
    for (const [field, text] of wanted.fields)
      check((typedIn(getState(), field)?.text ?? settings[field.name]) === text, 'Lost typed text');
    for (const { values, origins } of Object.values(page.useCredentials.getState().byProject))
      check(!values.key || meantFor.get(values.key) === origins[0], 'Bound a credential to another server');
    expect(browser.faults).toEqual([]);
  }

  async function finish() {
    getState().flushText?.();
    await idle();
    for (let answers = 0; waiting.length > 0; answers++) {
      expect(answers, 'The work has no end').toBeLessThan(1000);
      await act('answer');
    }
    const { work, draft, settings } = getState();
    expect({ unanswered, work, hasTasks: page.hasTasks() }).toEqual({ unanswered: 0, hasTasks: false });
    expect(draft.text).toBe(wanted.text ?? draft.text);
    expect(browser.stored(draft.id)).toMatchObject({ settings, draft: { revision: draft.revision } });
    for (const [key, id] of unticked) expect(browser.stored(id).settings.exclude, 'Lost a restriction').toContain(key);
  }

  await finish();
  return { getState, settled: () => page.settled(), act, finish };
}

const quality = fc.constantFrom('good', 'good', 'good', 'good', 'broken', 'fatal');
const document = fc.tuple(fc.constantFrom('pets', 'shop'), quality);
const field = fc.constantFrom(...FIELDS);
const action = (name, value = fc.constant(undefined), weight = 1) => ({
  arbitrary: fc.tuple(fc.constant(name), value),
  weight,
});
const anyAction = fc.oneof(
  action('answer', fc.nat(3), 80),
  action('type', fc.tuple(field, fc.constantFrom('right', 'right', 'wrong')), 4),
  action('takeBack', field),
  action('switchTo', fc.nat(9)),
  ...['open', 'replace'].map((name) => action(name, document)),
  ...['edit', 'editSlowly'].map((name) => action(name, quality)),
  ...['send', 'untick', 'typeKey'].map((name) => action(name, undefined, 3)),
  ...['change', 'leaveField', 'goBack', 'reload', 'task', 'cancel', 'crash', 'retry'].map((name) => action(name)),
);

async function openPets() {
  const person = await visit();
  await person.act('open', ['pets', 'good']);
  await person.finish();
  return person;
}

test('whatever happens in whatever order, nothing is lost, nothing stale gets out, and the page recovers', async () => {
  const property = fc.asyncProperty(fc.array(anyAction, { maxLength: 300, size: 'max' }), async (actions) => {
    const { act, finish, getState, settled } = await openPets();
    for (const [name, value] of actions) await act(name, value);
    await finish();
    const { draft, overview, documentProblem } = getState();
    if (qualityOf(draft.text) !== 'good') expect(documentProblem).toBeDefined();
    else if (!documentProblem?.retry) expect([overview.revision, documentProblem]).toEqual([draft.revision, undefined]);

    await act('editSlowly', 'good');
    await act('send');
    await finish();
    const outcome = await settled().then(
      () => 'passed',
      (error) => error.message,
    );
    const isRefused = typedHere(getState()).some(
      ({ text, problem }) => text.startsWith('wrong') || /keeps stopping|cancelled/.test(problem),
    );
    expect(outcome).toMatch(isRefused ? /^Your edit of \w+ was not applied/ : /^passed$/);
  });
  await fc.assert(property, { seed: 18, numRuns: 300 });
});

test('a version that is opened at any moment of another’s recognition gets none of its settings', async () => {
  for (let answers = 0; answers < 40; answers++) {
    const { act, finish } = await openPets();
    await act('untick');
    await act('open', ['pets', 'good']);
    for (let count = 0; count < answers; count++) await act('answer');
    await act('switchTo', 0);
    await finish();
  }
});

test('a credential for a base URL that is taken back does not go to the earlier server', async () => {
  const { act, finish } = await openPets();
  await act('type', [FIELDS[0], 'right']);
  await act('typeKey');
  await act('takeBack', FIELDS[0]);
  await finish();
});

test('a broken text keeps the last preview, also through a crash, and shuts the gate', async () => {
  const { act, finish, getState, settled } = await openPets();
  const { revision } = getState().draft;
  await act('edit', 'broken');
  await finish();
  await act('crash');
  await finish();
  expect(getState().overview.revision).toBe(revision);
  await expect(settled()).rejects.toThrow('The document has an error.');
});

test('the third crash in a row gives up until the person retries', async () => {
  const { act, finish, getState } = await openPets();
  for (const name of ['crash', 'crash']) await act(name);
  await act('edit', 'good');
  for (const name of ['crash', 'crash']) await act(name);
  expect(getState().documentProblem).toBeUndefined();
  await act('crash');
  await finish();
  expect(getState()).toMatchObject({ overview: undefined, documentProblem: { retry: true } });
  await act('retry');
  await finish();
  expect(getState()).toMatchObject({ overview: { title: 'pets' }, documentProblem: undefined });
});

test('text that is begun while an action waits stops the action, and is not applied half typed', async () => {
  const { act, finish, getState, settled } = await openPets();
  await act('change');
  const outcome = settled().catch((error) => error.message);
  await act('type', [FIELDS[0], 'right']);
  await finish();
  expect(await outcome).toContain('changed in the meantime');
  expect(getState().settings.baseUrl).toBeUndefined();
});

test('a reload asks first while the editor holds text that is too long to keep through it', async () => {
  const { act, finish, getState } = await openPets();
  await act('editSlowly', `good ${'long '.repeat(500_000)}`);
  await act('reload');
  // A long text is stored in parts, with a timer between them.
  await vi.waitFor(finish, 10_000);
  expect(getState().draft.text.length).toBeGreaterThan(2_500_000);
});

test('version 1 of what a browser tab keeps through a reload opens: typed text and unsaved work', async () => {
  const browser = createBrowser();
  for (const name of ['typed', 'unsaved'])
    browser.session.set(`toolwright-${name}-v1`, readFileSync(`e2e/page/fixtures/${name}-v1.json`, 'utf8'));
  const { getState } = await visit(browser);
  expect(getState()).toMatchObject({ project: 'cafe', settings: { readOnly: true, name: 'cups' } });
  expect(getState().draft.text).toContain('listCups');
  expect(typedHere(getState())).toMatchObject([
    { field: { kind: 'yaml' }, text: 'readonly: true', status: 'refused', problem: 'No such setting.' },
  ]);
});
