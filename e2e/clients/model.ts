import type { ServerResponse } from 'node:http';
import { sendJson, startLoopback } from '../support/loopback.ts';

/** One turn of the model: a call of a tool, by the name that our server gives it. */
export interface Step {
  tool: string;
  args?: unknown;
  /** For Codex's code mode, whose own tool `exec` takes a script as plain text. */
  script?: string;
}

/** What a client sent to its model. */
export interface Sent {
  /** Our server's tools, under the client's names for them. */
  tools: { name: string; description: string; schema: any }[];
  /** What each step gave, as the model reads it. */
  results: string[];
  /** Every string of the first request: the prompts and all tool definitions. */
  opening: string;
}

/** One vendor's API. */
export interface Dialect {
  /** The end of the path that generates. Any other request counts tokens, or can do without an answer. */
  path: RegExp;
  read(request): Omit<Sent, 'opening'>;
  /** The events of an answer that makes this call, or ends the conversation. */
  events(id: string, step?: Step): any[];
}

/** The name of our server in each client's config, which comes from the document's title. */
export const SERVER = 'shop';

const textOf = (content) =>
  typeof content === 'string' ? content : content.map((block) => block.text ?? `[${block.type}]`).join('\n');
const blocksOf = (messages, key: string) => messages.flatMap((each) => (Array.isArray(each[key]) ? each[key] : []));

export const ANTHROPIC: Dialect = {
  path: /\/v1\/messages(\?|$)/,
  read: ({ tools = [], messages }) => ({
    tools: tools
      .filter(({ name }) => name.startsWith(`mcp__${SERVER}__`))
      .map(({ name, description, input_schema }) => ({ name, description, schema: input_schema })),
    results: blocksOf(messages, 'content')
      .filter(({ type }) => type === 'tool_result')
      .map(({ content }) => textOf(content)),
  }),
  events(id, step) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = step
      ? [
          { type: 'tool_use', id, name: `mcp__${SERVER}__${step.tool}`, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(step.args ?? {}) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text: 'Done.' },
        ];
    return [
      { type: 'message_start', message: { id, type: 'message', role: 'assistant', model: 'mock', content: [], usage } },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: step ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

export const OPENAI: Dialect = {
  path: /\/v1\/responses$/,
  read: ({ tools = [], input }) => ({
    tools: (tools.find(({ name }) => name === `mcp__${SERVER}`)?.tools ?? []).map(
      ({ name, description, parameters }) => ({ name, description, schema: parameters }),
    ),
    results: input.filter(({ type }) => type?.endsWith('call_output')).map(({ output }) => textOf(output)),
  }),
  events(id, step) {
    const call = step?.script
      ? { type: 'custom_tool_call', input: step.script }
      : { type: 'function_call', namespace: `mcp__${SERVER}`, arguments: JSON.stringify(step?.args ?? {}) };
    const item = step
      ? { ...call, call_id: id, name: step.tool }
      : { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: 'Done.' }] };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
};

export const GOOGLE: Dialect = {
  path: /:streamGenerateContent/,
  read: ({ tools = [], contents }) => ({
    tools: blocksOf(tools, 'functionDeclarations')
      .filter(({ name }) => name.startsWith(`mcp_${SERVER}_`))
      .map(({ name, description, parametersJsonSchema }) => ({ name, description, schema: parametersJsonSchema })),
    results: blocksOf(contents, 'parts')
      .filter((part) => part.functionResponse)
      .map(({ functionResponse }) => stringsOf(functionResponse.response)),
  }),
  events(id, step) {
    const call = step && { functionCall: { id, name: `mcp_${SERVER}_${step.tool}`, args: step.args ?? {} } };
    return [{ candidates: [{ content: { role: 'model', parts: [call ?? { text: 'Done.' }] }, finishReason: 'STOP' }] }];
  },
};

function stringsOf(value: unknown): string {
  return typeof value === 'object' && value ? Object.values(value).map(stringsOf).join('\n') : String(value);
}

function stream(response: ServerResponse, events: any[]): void {
  const lines = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''));
}

/** A model that takes these steps, one a turn, and then ends the conversation. */
export async function startModel(dialect: Dialect, steps: Step[]) {
  const requests: any[] = [];
  const model = await startLoopback(({ url, body }, response) => {
    if (!dialect.path.test(url)) return sendJson(response, { input_tokens: 1, totalTokens: 1 });
    const request = JSON.parse(body.toString());
    // A request without tools is the client's own errand, such as asking for a title. Codex may put them in `input`.
    const turn = request.tools?.length || request.input ? requests.push(request) - 1 : steps.length;
    stream(response, dialect.events(`call_${turn}`, steps[turn]));
  });
  const sent = (): Sent => ({
    tools: dialect.read(requests[0]).tools,
    // Clients shorten older results, so each is read from the request that first held it.
    results: requests.slice(1).map((request) => dialect.read(request).results.at(-1) as string),
    opening: stringsOf(requests[0]),
  });
  return { ...model, requests, sent };
}
