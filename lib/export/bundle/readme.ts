import type { Catalog } from '../../mapping/catalog.ts';
import { type CredentialSlot, NO_CREDENTIALS } from '../credential-slots.ts';
import { jsonText, markdownText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import { counted } from '../wording.ts';

const TOOLS_SHOWN = 25;

export function bundleReadme(catalog: Catalog, slots: CredentialSlot[]): string {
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
