import { sendJson, startLoopback } from '../support/loopback.ts';

export const API_KEY = 'key-7f3a9c41d2';
export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
export const EXAMPLE_NOTE = { id: 'n1', text: 'Buy milk' };

const note = { $ref: '#/components/schemas/Note' };
const id = { name: 'id', in: 'path', required: true, schema: { type: 'string' } };
const json = (schema: object, example?: unknown) => ({
  description: 'OK',
  content: { 'application/json': { schema, example } },
});

/** The API of the behaviour suite. */
export function notesDocument(origin: string) {
  return {
    openapi: '3.0.3',
    info: { title: 'Notes', version: '1' },
    servers: [{ url: `${origin}/v1` }],
    paths: {
      '/notes': {
        get: {
          operationId: 'listNotes',
          summary: 'List notes',
          tags: ['notes'],
          parameters: [
            { name: 'tags', in: 'query', explode: false, schema: { type: 'array', items: { type: 'string' } } },
            { name: 'limit', in: 'query', schema: { type: 'integer', maximum: 100 } },
          ],
          responses: { 200: json({ type: 'array', items: note }, [EXAMPLE_NOTE]) },
        },
        post: {
          operationId: 'createNote',
          summary: 'Create a note',
          tags: ['notes'],
          requestBody: { required: true, content: { 'application/json': { schema: note } } },
          responses: { 201: json(note, EXAMPLE_NOTE) },
        },
      },
      '/notes/{id}': {
        parameters: [id],
        get: {
          operationId: 'getNote',
          summary: 'Get a note',
          tags: ['notes'],
          responses: { 200: json(note, EXAMPLE_NOTE) },
        },
        delete: {
          operationId: 'deleteNote',
          summary: 'Delete a note',
          tags: ['notes'],
          responses: { 204: { description: 'Deleted' } },
        },
      },
      '/cover': {
        get: {
          operationId: 'getCover',
          summary: 'Download the cover picture',
          responses: { 200: { description: 'OK', content: { 'image/png': {} } } },
        },
        put: {
          operationId: 'putCover',
          summary: 'Upload the cover picture',
          requestBody: {
            required: true,
            content: { 'application/octet-stream': { schema: { type: 'string', format: 'binary' } } },
          },
          responses: { 204: { description: 'Stored' } },
        },
      },
      '/account': {
        get: {
          operationId: 'getAccount',
          summary: 'Show the account',
          tags: ['admin'],
          security: [{ apiKey: [] }],
          responses: { 200: json({ type: 'object' }) },
        },
      },
      '/old': { get: { operationId: 'getOld', deprecated: true, responses: { 200: { description: 'OK' } } } },
    },
    components: {
      securitySchemes: { apiKey: { type: 'apiKey', in: 'header', name: 'X-Api-Key' } },
      schemas: {
        Note: {
          type: 'object',
          required: ['text'],
          properties: {
            id: { type: 'string', readOnly: true },
            text: { type: 'string' },
            replies: { type: 'array', items: note },
          },
        },
      },
    },
  };
}

/** `GET /v1/notes/slow` is held until `release`. */
export async function startNotesApi() {
  const held = new Set<() => void>();
  const api = await startLoopback(({ method, url, headers, body }, response) => {
    if (url === '/v1/notes/slow') {
      const answer = () => sendJson(response, { id: 'slow', text: 'At last' });
      held.add(answer);
      return response.on('close', () => held.delete(answer));
    }
    if (method === 'DELETE' || method === 'PUT') return response.writeHead(204).end();
    if (method === 'POST') return sendJson(response, { id: 'n2', ...JSON.parse(body.toString()) }, 201);
    if (url === '/v1/cover')
      return response.writeHead(200, { 'content-type': 'image/png' }).end(Buffer.from(PNG, 'base64'));
    if (url === '/v1/account')
      return sendJson(response, { key: headers['x-api-key'] }, headers['x-api-key'] ? 200 : 401, {
        'set-cookie': 'session=upstream',
      });
    if (url === '/v1/notes/missing') return sendJson(response, { message: 'No such note' }, 404);
    const live = { id: 'n7', text: 'From the API' };
    return sendJson(response, url.startsWith('/v1/notes/') ? live : [live]);
  });
  return {
    ...api,
    document: notesDocument(api.origin),
    holding: () => held.size,
    release() {
      for (const answer of held) answer();
    },
  };
}

export type NotesApi = Awaited<ReturnType<typeof startNotesApi>>;
