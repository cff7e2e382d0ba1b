import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, type TestContext, test } from 'node:test';
import { commandOf, folderWith, runCli } from './support/cli.ts';
import { connect, toolsOf } from './support/clients.ts';
import { condaInstall, freeOrigin, startService } from './support/service.ts';

const TOKEN = 'a-token-for-jupyter-0123456789';
const bin = condaInstall('jupyter-server', 'jupyter_server=2.21', 'python=3.12');
const origin = await freeOrigin();

/** Jupyter's own document says that a notebook is a string, and that the root folder needs a path. */
const OVERLAY = `overlay: 1.0.0
info: { title: Corrections for Jupyter Server, version: '1' }
actions:
  - target: $.paths['/api/contents/{path}'].put.parameters[?@.in == 'body'].schema.properties.content.type
    remove: true
  - target: $.parameters.path
    update: { required: false }
`;
const folder = folderWith({ 'files/hello.txt': 'Hello', 'overlay.yaml': OVERLAY });
const stop = await startService(
  join(bin, 'jupyter-server'),
  ['--allow-root', '--ip=127.0.0.1', `--port=${new URL(origin).port}`, '--log-level=CRITICAL', folder.file('files')],
  { HOME: folder.path, JUPYTER_TOKEN: TOKEN },
  `${origin}/api`,
);
after(() => stop().then(folder.remove));

const SOURCE = [`${origin}/api/spec.yaml`, '--auth', 'token=bearer'];
const CORRECTED = ['--overlay', folder.file('overlay.yaml')];
const env = { TOOLWRIGHT_CREDENTIAL_TOKEN: TOKEN, TOOLWRIGHT_DOCUMENT_HEADER: `Authorization: Bearer ${TOKEN}` };
const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 5,
  metadata: {},
  cells: [{ id: 'one', cell_type: 'markdown', metadata: {}, source: '# Grüße' }],
};

async function clientFor(context: TestContext, command: ReturnType<typeof commandOf>) {
  const client = await connect(command);
  context.after(() => client.close());
  return client;
}

const served = (...flags: string[]) => commandOf(['serve', ...SOURCE, ...flags], { env });

/** What Jupyter itself stored. */
function headingOnDisk(path: string): string {
  return JSON.parse(readFileSync(folder.file(`files/${path}`), 'utf8')).cells[0].source.join('');
}

async function editAndRestore(tools, directory: string) {
  const path = `${directory}/my notes.ipynb`;
  await tools.put_api_contents_path({ path: directory, body: { type: 'directory' } });
  await tools.put_api_contents_path({ path, body: { type: 'notebook', format: 'json', content: NOTEBOOK } });
  const checkpoint = await tools.post_api_contents_path_checkpoints({ path });

  const read = await tools.get_api_contents_path({ path });
  read.content.cells[0].source = '# Edited';
  await tools.put_api_contents_path({ path, body: read });
  assert.equal(headingOnDisk(path), '# Edited');

  await tools.post_api_contents_path_checkpoints_checkpoint_id({ path, checkpoint_id: checkpoint.id });
  const renamed = `${directory}/final.ipynb`;
  await tools.patch_api_contents_path({ path, body: { path: renamed } });
  assert.equal(headingOnDisk(renamed), '# Grüße');

  await tools.delete_api_contents_path({ path: renamed });
  assert.ok(!existsSync(folder.file(`files/${renamed}`)));
}

test('without a credential for the document, the error says which variable holds one', async () => {
  const { code, stderr } = await runCli(['tools', ...SOURCE]);
  assert.equal(code, 1);
  assert.match(stderr, /TOOLWRIGHT_DOCUMENT_HEADER/);
});

test('the unedited document refuses a notebook, and the person is told the ways round', async () => {
  const args = JSON.stringify({ path: 'refused.ipynb', body: { type: 'notebook', content: NOTEBOOK } });
  const [document, ...flags] = SOURCE;
  const { code, stdout, stderr } = await runCli(['call', document, 'put_api_contents_path', args, ...flags], { env });
  assert.equal(code, 1);
  assert.match(stdout + stderr, /body\.content.*overlay/is);
  assert.ok(!existsSync(folder.file('files/refused.ipynb')));
});

test('with an overlay: write a notebook, send back what was read, restore, rename and delete it', async (context) => {
  const tools = toolsOf(await clientFor(context, served(...CORRECTED)));
  await editAndRestore(tools, 'overlaid');
  const root = await tools.get_api_contents_path({});
  assert.deepEqual(root.content.map((entry) => entry.name).sort(), ['hello.txt', 'overlaid']);
});

test('the same task with validation off', async (context) => {
  await editAndRestore(toolsOf(await clientFor(context, served('--no-validate'))), 'unchecked');
});

test('the same task through an exported bundle, which keeps the overlay', async (context) => {
  const out = folder.file('bundle');
  const exported = await runCli(['export', ...SOURCE, ...CORRECTED, '--target', 'bundle', '--out', out], { env });
  assert.equal(exported.code, 0, exported.stderr);
  await editAndRestore(
    toolsOf(await clientFor(context, commandOf([], { env, script: join(out, 'server.mjs') }))),
    'bundled',
  );
});

test('a PATCH clears a setting with null', async (context) => {
  const tools = toolsOf(await clientFor(context, served()));
  const section = { section_name: 'editor' };
  await tools.patch_api_config_section_name({ ...section, body: { tabs: 4, wrap: true } });
  await tools.patch_api_config_section_name({ ...section, body: { wrap: null } });
  assert.deepEqual(await tools.get_api_config_section_name(section), { tabs: 4 });
});
