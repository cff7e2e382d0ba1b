import { counted } from '../../base/wording.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { type CredentialSlot, credentialSlots, NO_CREDENTIALS } from '../credential-slots.ts';
import type { Exported, ExportSource, Runtime } from '../exported.ts';
import { jsonText, markdownText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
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

const TOOLS_SHOWN = 25;

function bundleReadme(catalog: Catalog, slots: CredentialSlot[]): string {
  const name = serverName(catalog);
  const client = { mcpServers: { [name]: { command: 'node', args: ['/absolute/path/to/server.mjs'] } } };
  return `# MCP server for ${markdownText(catalog.title)}

${counted(catalog.tools.length, 'tool')}, exported by Toolwright. It needs Node 20.19 or later and no install.

\`\`\`sh
node server.mjs          # stdio
node server.mjs --http   # http://127.0.0.1:8080/mcp
node server.mjs --sample # example answers, no calls
\`\`\`

Most clients take an entry like this:

\`\`\`json
${jsonText(client)}\`\`\`

## Credentials

${credentials(catalog, slots)}

## Tools

${tools(catalog)}

\`toolwright.yaml\` holds the settings. \`openapi.json\` holds the chosen operations only: to add others, export again
from the full document.

## Docker

Copy \`.env.example\` to \`.env\` and set \`TOOLWRIGHT_SERVER_TOKEN\` in it. Clients send that as their bearer token.
Docker takes quotes as part of a value, so leave them out.

\`\`\`sh
docker build -t ${name}-mcp .
docker run --rm --env-file .env -p 127.0.0.1:8080:8080 ${name}-mcp
\`\`\`
`;
}

function credentials(catalog: Catalog, slots: CredentialSlot[]): string {
  if (slots.length === 0) return NO_CREDENTIALS;
  const origins = catalog.origins().map(markdownText).join(', ');
  return [
    `Set them in the environment, or copy \`.env.example\` to \`.env\`.${origins && ` They are sent only to ${origins}.`}`,
    '',
    '| Variable | Value |',
    '|---|---|',
    ...slots.map(({ variable, kind }) => `| \`${variable}\` | ${markdownText(kind)} |`),
  ].join('\n');
}

function tools({ tools }: Catalog): string {
  const rest = tools.length - TOOLS_SHOWN;
  return [
    '| Tool | Operation |',
    '|---|---|',
    ...tools.slice(0, TOOLS_SHOWN).map(({ name, operation }) => `| \`${name}\` | ${markdownText(operation.key)} |`),
    ...(rest > 0 ? [`| and ${rest.toLocaleString('en')} more | |`] : []),
  ].join('\n');
}
