import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inPath, jsonBody, ref } from '../document/document.fixture.ts';
import { exportTarget } from './export-target.ts';

export const RUNTIME = { server: new TextEncoder().encode('// the runtime\n'), licenses: 'licences\n' };

/** Everything that some language would take for syntax. If a shell runs any of it, a file appears. */
export const AWKWARD = 'a"b\'c `touch ran` ${HOME} $(touch ran) $HOME \\ ; & | # <b> \r\nno: ../../x\n\u2028 é ☕';

export const ok = (schema?: object) => ({
  200: { description: 'OK', ...(schema && { content: { 'application/json': { schema } } }) },
});

export function documentOf(paths: object, more = {}): any {
  return {
    openapi: '3.0.3',
    info: { title: 'Pet Shop API', version: '1.2.3' },
    servers: [{ url: 'https://pets.example.com/v1' }],
    paths,
    ...more,
  };
}

export const PETS = documentOf(
  {
    '/pets': {
      get: {
        operationId: 'listPets',
        summary: 'List pets',
        tags: ['pets'],
        responses: ok({ type: 'array', items: ref('Pet') }),
      },
      post: { operationId: 'createPet', tags: ['pets'], requestBody: jsonBody(ref('Pet')), responses: ok() },
    },
    '/admin/users/{id}': {
      delete: { operationId: 'deleteUser', tags: ['admin'], parameters: [inPath('id')], responses: ok(ref('User')) },
    },
  },
  {
    tags: [{ name: 'pets' }, { name: 'admin' }],
    security: [{ apiKey: [] }],
    components: {
      schemas: { Pet: { type: 'object', properties: { name: { type: 'string' } } }, User: { type: 'object' } },
      securitySchemes: { apiKey: { type: 'apiKey', in: 'header', name: 'X-Api-Key' } },
    },
  },
);

export const AWKWARD_DOCUMENT = documentOf(
  {
    '/things/$(touch ran)/`x`': {
      get: { operationId: AWKWARD, summary: AWKWARD, description: AWKWARD, responses: ok() },
    },
    '/other': { get: { operationId: 'other', responses: ok() } },
  },
  {
    info: { title: AWKWARD, version: AWKWARD, description: AWKWARD },
    servers: [{ url: "https://pets.example.com/$(touch)/it's/$HOME" }],
    security: [{ [AWKWARD]: [] }],
    components: {
      securitySchemes: { [AWKWARD]: { type: 'apiKey', in: 'header', name: "X-`id`'$HOME", description: AWKWARD } },
    },
  },
);

export const AWKWARD_SETTINGS = {
  exclude: ['other'],
  headers: { 'X-Note': 'it\'s "$(touch ran)" `touch ran` ${HOME} \\ #', 'X-Version': '1.10' },
  operations: { 'GET /things/$(touch ran)/`x`': { description: AWKWARD } },
};

/** An export, with its text files by path. */
export function exported(target, document = PETS, settings = {}, options = {}) {
  const result = exportTarget(target, document, settings, { runtime: RUNTIME, ...options });
  const text: Record<string, any> = Object.fromEntries(result.files.map(({ path, content }) => [path, content]));
  return { ...result, text };
}

/** Runs a shell line among these files, where `program` only tells what it was given. */
export function runWithStandIn(program: string, line: string, files = {}, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'toolwright-'));
  try {
    const report = "{ args: process.argv.slice(2), env: process.env, ran: require('fs').existsSync('ran') }";
    writeFileSync(join(folder, program), `#!${process.execPath}\nconsole.log(JSON.stringify(${report}))`, {
      mode: 0o755,
    });
    for (const [path, content] of Object.entries<string>(files)) writeFileSync(join(folder, path), content);
    const options = {
      cwd: folder,
      env: { PATH: `${folder}:/usr/bin:/bin`, HOME: '/expanded', ...env },
      stdio: 'pipe',
    } as any;
    return JSON.parse(execFileSync('sh', ['-c', line], options).toString());
  } finally {
    rmSync(folder, { recursive: true });
  }
}
