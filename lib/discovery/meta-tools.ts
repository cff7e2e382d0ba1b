import type { ToolDefinition } from '../mapping/catalog.ts';

const STRING = { type: 'string' };
const INTEGER = { type: 'integer' };
const READ_ONLY = { annotations: { readOnlyHint: true } };
const CALL_INPUT = {
  type: 'object',
  properties: {
    name: STRING,
    arguments: { type: 'object' },
    select: { type: 'string', description: 'JMESPath to trim the result, such as items[].{id:id,name:name}' },
  },
  required: ['name'],
};

/** `hinted` is false when some source turned annotations off: its GET may not be a read. */
export function searchTools(hinted: boolean): ToolDefinition[] {
  return [
    {
      name: 'search_tools',
      description:
        "Find this API's tools. Describe the task in plain words; hits come with signatures. To browse, give a tag alone, or nothing to list the tags.",
      inputSchema: { type: 'object', properties: { query: STRING, limit: INTEGER, tag: STRING, offset: INTEGER } },
      ...(hinted && READ_ONLY),
    },
    {
      name: 'describe_tool',
      description: "Get a tool's full description, input schema and response shape.",
      inputSchema: { type: 'object', properties: { name: STRING }, required: ['name'] },
      ...(hinted && READ_ONLY),
    },
    {
      name: 'call_read_tool',
      description: 'Call a found tool that only reads.',
      inputSchema: CALL_INPUT,
      ...(hinted && READ_ONLY),
    },
    {
      name: 'call_write_tool',
      description: 'Call a found tool that may change or delete data.',
      inputSchema: CALL_INPUT,
      ...(hinted && { annotations: { readOnlyHint: false, destructiveHint: true } }),
    },
  ];
}

export function runCodeTool(hinted: boolean, onlyReads: boolean): ToolDefinition {
  return {
    name: 'run_code',
    description: [
      'Run the body of an async JavaScript or TypeScript function against this API. Only its return value and console.log output come back.',
      'await search(query, limit?) finds tools, with signatures; search({tag}) lists a tag, and search() the tags. await describe(name) gives a full schema and the response shape.',
      'await tools.NAME(args) gives the parsed response, or throws an Error with status and body.',
      'No other I/O. At most 30 s and 100 calls. Nothing is kept between runs.',
    ].join('\n'),
    inputSchema: { type: 'object', properties: { code: STRING }, required: ['code'] },
    ...(hinted && (onlyReads ? READ_ONLY : { annotations: { readOnlyHint: false, destructiveHint: true } })),
  };
}
