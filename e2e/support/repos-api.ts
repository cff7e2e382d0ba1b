// An API with a write that only adds and writes that destroy, for the tests of `confirm`.

const name = { name: 'name', in: 'path', required: true, schema: { type: 'string' } };
const body = { content: { 'application/json': { schema: { type: 'object', additionalProperties: true } } } };
const answers = (status: number) => ({ [status]: { description: 'Done.' } });

export const reposDocument = (origin: string) => ({
  openapi: '3.1.0',
  info: { title: 'Repos', version: '1' },
  servers: [{ url: origin }],
  security: [{ key: [] }],
  components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
  paths: {
    '/repos/{name}': {
      parameters: [name],
      get: { operationId: 'get_repo', responses: answers(200) },
      patch: { operationId: 'edit_repo', requestBody: body, responses: answers(200) },
      delete: { operationId: 'delete_repo', responses: answers(204) },
    },
    '/repos/{name}/comments': {
      post: { operationId: 'create_comment', parameters: [name], requestBody: body, responses: answers(201) },
    },
    '/version': { get: { operationId: 'get_version', security: [], responses: answers(200) } },
  },
});

export const APPROVE = { action: 'accept', content: { approve: true } };
