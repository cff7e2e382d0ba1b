import { setTimeout as sleep } from 'node:timers/promises';
import { reversed, type Sandbox, SWARM, withSandbox } from './load/sandbox.ts';
import { median, timed } from './speed/measure.ts';
import { OPTIONS } from './speed/options.ts';
import { report } from './speed/report.ts';

const CLIENTS = 50;
const CALLS = 50_000;
const ENDPOINTS = 200;
const SAMPLE_EVERY = 2500;
const MAX_GROWTH = 1.15;
const MAX_STALL_MS = 1000;

function hold(label: string, value: number, unit: string, atMost: number): void {
  report(label, value, unit, { atMost });
  if (!(value <= atMost)) process.exitCode = 1;
}

async function load({ endpoint, call, megabytes }: Sandbox): Promise<void> {
  const paths: string[] = [];
  for (let index = 0; index < ENDPOINTS; index++) paths.push(await endpoint(`api${index}`));
  const memory: number[] = [];
  const wrong = { answers: 0, credentials: 0 };
  let next = 0;

  async function client(key: string): Promise<void> {
    for (let turn = next++; turn < CALLS; turn = next++) {
      // Each endpoint gets a few calls in a row, so that different clients meet in it.
      const index = Math.floor(turn / 5) % ENDPOINTS;
      const seen = await call(paths[index] as string, String(turn), key);
      if (seen.path !== `/api${index}/${turn}`) wrong.answers++;
      else if (seen.key !== reversed(key)) wrong.credentials++;
      if ((turn + 1) % SAMPLE_EVERY === 0) memory.push(megabytes());
    }
  }
  const ms = await timed(() => Promise.all(Array.from({ length: CLIENTS }, (_, index) => client(`key-of-${index}`))));

  report(`${CLIENTS} clients, ${CALLS} calls, ${ENDPOINTS} endpoints`, CALLS / (ms / 1000), 'calls/s');
  hold('Wrong answers', wrong.answers, 'calls', 0);
  hold("Calls with another client's credential", wrong.credentials, 'calls', 0);
  console.log(`Server and workers, MB every ${SAMPLE_EVERY} calls: ${memory.map(Math.round).join(' ')}`);
  const quarter = memory.length / 4;
  const growth = median(memory.slice(-quarter)) / median(memory.slice(quarter, 2 * quarter));
  hold('Memory, last quarter over second quarter', growth, 'x', MAX_GROWTH);
}

/** The slowest call to one endpoint while other people do costly things. */
async function stalls({ endpoint, call, post }: Sandbox): Promise<void> {
  const bystander = await endpoint('bystander');
  const greedy = await Promise.all([1, 2, 3, 4].map((index) => endpoint(`greedy${index}`)));
  const upload = (value: string) =>
    post('/api/endpoints', `{"upstream":"sample","document":{"openapi":"3.1.0","x":${value}}}`);
  const burdens = {
    'a response of 8 million objects': () => call(greedy[0] as string, 'swarm'),
    'three such responses at once': () => Promise.all(greedy.slice(1).map((path) => call(path, 'swarm'))),
    'a document of 8 million objects': () => upload(SWARM),
    '20 documents of a million objects': () =>
      Promise.all(Array.from({ length: 20 }, () => upload(`${SWARM.slice(0, 3_000_000)}]`))),
  };
  for (const [name, burden] of Object.entries(burdens)) {
    let over = false;
    const work = burden().finally(() => {
      over = true;
    });
    let slowest = 0;
    while (!over) {
      const started = performance.now();
      const seen = await call(bystander, '1');
      if (seen.path !== '/bystander/1') throw new Error(`The bystander got ${JSON.stringify(seen)}`);
      slowest = Math.max(slowest, performance.now() - started);
      await sleep(20);
    }
    await work;
    hold(`Slowest call beside ${name}`, slowest, 'ms', MAX_STALL_MS);
  }
}

const SECTIONS = { calls: load, stalls };
for (const [name, section] of Object.entries(SECTIONS)) {
  if (OPTIONS.sections.length === 0 || OPTIONS.sections.includes(name)) await withSandbox(section);
}
