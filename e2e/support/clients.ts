import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as LegacyClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as LegacyStdio } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport as LegacyHttp } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';

/** The 1.x SDK client, and the 2.x client held to 2026-07-28. */
export const ERAS = ['legacy', 'modern'] as const;
export type Era = (typeof ERAS)[number];

export type Address =
  | { command: string; args: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string>; fetch?: typeof fetch };

const INFO = { name: 'toolwright-tests', version: '1' };

/** Answers an elicitation. `signal` ends when the server withdraws it. */
export type Answerer = (params: any, signal: AbortSignal) => unknown;

/** `onListChanged` is called for each notification that the tools changed. Only a client with `answer` can be asked. */
export async function connect(
  address: Address,
  era: Era = 'modern',
  onListChanged?: () => void,
  answer?: Answerer,
): Promise<any> {
  const capabilities = answer && { elicitation: { form: {}, url: {} } };
  const listChanged = onListChanged && { tools: { autoRefresh: false, debounceMs: 0, onChanged: onListChanged } };
  const client: any =
    era === 'legacy'
      ? new LegacyClient(INFO, { capabilities, listChanged })
      : new Client(INFO, { capabilities, listChanged, versionNegotiation: { mode: { pin: '2026-07-28' } } });
  if (answer) {
    client.setRequestHandler(
      era === 'legacy' ? ElicitRequestSchema : 'elicitation/create',
      ({ params }: any, context: any) => answer(params, (context.mcpReq ?? context).signal),
    );
  }
  const [Stdio, Http] =
    era === 'legacy' ? [LegacyStdio, LegacyHttp] : [StdioClientTransport, StreamableHTTPClientTransport];
  await client.connect(
    'command' in address
      ? new Stdio({ ...address, stderr: 'ignore' })
      : new Http(new URL(address.url), { requestInit: { headers: address.headers }, fetch: address.fetch }),
  );
  return client;
}

/** Every page: the 1.x client gives one at a time. */
export async function listAll(client: any): Promise<any[]> {
  const tools = [];
  let cursor: string | undefined;
  do {
    const page = await client.listTools(cursor ? { cursor } : undefined);
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

export async function toolNames(client: any): Promise<string[]> {
  return (await listAll(client)).map((tool) => tool.name);
}

export async function namesAt(url: string): Promise<string[]> {
  const client = await connect({ url });
  return toolNames(client).finally(() => client.close());
}

/** The JSON of a result, which follows its status and notes. */
export function bodyOf(result: any): any {
  return JSON.parse(result.content[0].text.replace(/^.*?\n\n/s, ''));
}

export function textOf(result: any): string {
  return result.content.map((block: any) => block.text ?? '').join('\n');
}

/** Gives `tools.NAME(args)` over MCP calls, with values as code mode has them. Each result's text is kept. */
export function toolsOver(call: (name: string, args: unknown) => Promise<any>, texts: string[] = []): any {
  const toolNamed = (name: string) => async (args: unknown) => {
    const result = await call(name, args);
    const text = textOf(result);
    texts.push(text);
    if (result.isError)
      throw Object.assign(new Error(`${name}: ${text}`), { status: Number(/^HTTP (\d+)/.exec(text)?.[1]) });
    const blob = result.content[1]?.resource?.blob;
    if (blob) return { base64: blob };
    return text.startsWith('HTTP 204') ? null : bodyOf(result);
  };
  return new Proxy({}, { get: (_, name: string) => toolNamed(name) });
}

export function toolsOf(client: any, texts?: string[]) {
  return toolsOver((name, args) => client.callTool({ name, arguments: args }), texts);
}
