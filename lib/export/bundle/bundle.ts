import { type CredentialSlot, credentialSlots, NO_CREDENTIALS } from '../credential-slots.ts';
import type { Exported, ExportSource, Runtime } from '../exported.ts';
import { bundleReadme } from './readme.ts';
import { serverFiles, serverWarnings } from './server-files.ts';

const IGNORED = '.env\n.env.*\n!.env.example\n';

const DOCKERFILE = `FROM node:22-slim
WORKDIR /app
COPY server.mjs openapi*.json toolwright.yaml THIRD-PARTY-LICENSES.txt ./
USER node
EXPOSE 8080
ENTRYPOINT ["node", "server.mjs"]
# Listening beyond loopback needs TOOLWRIGHT_SERVER_TOKEN.
CMD ["--http", "--host", "0.0.0.0", "--port", "8080"]
`;

export function exportBundle(source: ExportSource, runtime: Runtime): Exported {
  const slots = credentialSlots(source.catalog);
  return {
    files: [
      { path: 'README.md', content: bundleReadme(source.catalog, slots) },
      ...serverFiles(source, runtime),
      { path: '.env.example', content: envExample(slots) },
      { path: 'Dockerfile', content: DOCKERFILE },
      { path: '.gitignore', content: IGNORED },
      { path: '.dockerignore', content: IGNORED },
    ],
    steps: [
      slots.length > 0 ? 'Copy `.env.example` to `.env` and fill in the credentials that you have.' : NO_CREDENTIALS,
      'Run `node server.mjs` for stdio, or add `--http` for Streamable HTTP. There is nothing to install.',
    ],
    warnings: serverWarnings(source.catalog),
  };
}

function envExample(slots: CredentialSlot[]): string {
  return [
    '# Copy this file to .env, beside server.mjs. Leave empty what you do not use.\n',
    ...slots.map(({ kind, scheme, variable }) => `# ${kind} (scheme "${scheme}")\n${variable}=\n`),
    '# With --http: the bearer token that MCP clients must send. Needed beyond loopback.\n# TOOLWRIGHT_SERVER_TOKEN=\n',
  ].join('\n');
}
