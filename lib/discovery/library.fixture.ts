import { callTool } from '../call/call-tool.ts';
import { list, parametersOf, query, ref, string } from '../document/document.fixture.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createSurface } from './surface.ts';

const json = (schema) => ({ content: { 'application/json': { schema } } });
const object = (properties, required = []) => ({ type: 'object', properties, required });
const many = (name) => list(ref(name));

function operation(key, operationId, summary, tag, { returns, body, parameters = [], links } = {} as any) {
  const [method, path] = key.split(' ');

  return {
    path,
    method: method.toLowerCase(),
    value: {
      operationId,
      summary,
      tags: [tag],
      parameters: [...parametersOf(path), ...parameters],
      ...(body && { requestBody: { required: true, ...json(body) } }),
      responses: { 200: { description: 'OK', ...(returns && json(returns)), ...(links && { links }) } },
    },
  };
}

const finder = (name) => ({ returns: many(name), parameters: [query('q', { required: true })] });

const OPERATIONS = [
  operation('GET /search/authors', 'searchAuthors', 'Search authors', 'Authors', finder('Author')),
  operation('GET /search/books', 'searchBooks', 'Search books', 'Books', finder('Book')),
  operation('GET /authors/{id}', 'getAuthor', 'Get an author', 'Authors', { returns: ref('Author') }),
  operation('GET /authors/{id}/books', 'listAuthorBooks', "List an author's books", 'Authors', {
    returns: many('Book'),
  }),
  operation('GET /books/popular', 'listPopularBooks', 'List popular books', 'Books', { returns: many('Book') }),
  operation('GET /books/{id}', 'getBook', 'Get a book', 'Books', { returns: ref('Book') }),
  operation('GET /books/{id}/reviews', 'listReviews', 'List the reviews of a book', 'Books'),
  operation('POST /books/{id}/reviews', 'createReview', 'Create a review', 'Books', {
    body: object({ stars: { type: 'integer' }, text: string, tone: { enum: ['warm', 'cold'] } }, ['stars']),
  }),
  operation('GET /books/{id}/images', 'listImages', 'List images', 'Books'),
  operation('GET /me/shelves', 'listMyShelves', 'List my shelves', 'Shelves', { returns: many('Shelf') }),
  operation('POST /shelves', 'createShelf', 'Create a shelf', 'Shelves', { body: object({ name: string }, ['name']) }),
  operation('PATCH /shelves/{id}', 'updateShelf', 'Update a shelf', 'Shelves', { body: object({ name: string }) }),
  operation('DELETE /shelves/{id}', 'deleteShelf', 'Delete a shelf', 'Shelves'),
  operation('GET /desk', 'visitDesk', 'Visit the desk', 'Loans', { links: { next: { operationId: 'extendLoan' } } }),
  operation('POST /extensions/{ticket}', 'extendLoan', 'Extend a loan', 'Loans'),
  operation('DELETE /vault/secrets', 'purgeSecrets', 'Purge the secrets', 'Vault'),
];

export function libraryDocument() {
  const paths = {};
  for (const { path, method, value } of OPERATIONS) paths[path] = { ...paths[path], [method]: value };
  return {
    openapi: '3.1.0',
    info: { title: 'Library', version: '1' },
    servers: [{ url: 'https://library.example' }],
    paths,
    components: {
      schemas: {
        Author: object({ id: string, name: string, birthplace: string }),
        Book: object({ id: string, title: string, isbn: string }),
        Shelf: object({ id: string, name: string }),
      },
    },
  };
}

/** A surface over the library, whose requests are recorded and answered by `respond`. */
export function librarySurface(settings, { runCode, respond = () => ({ json: { ok: true } }) } = {} as any) {
  const catalogs = [settings].flat().map((each) => createCatalog(libraryDocument(), each));
  const surface = createSurface(catalogs, { runCode });
  const requests = [];
  const transport = async (request) => {
    requests.push(request);
    const { status = 200, json, text = JSON.stringify(json), type = 'application/json' } = await respond(request);
    return { status, headers: { 'content-type': type }, body: new TextEncoder().encode(text) };
  };
  const invoke = (tool, args) => callTool(tool, args, { transport });
  const call = (name, args, context = {}): Promise<any> => surface.call(name, args, { invoke, ...context });
  return { surface, catalogs, requests, call };
}

export const textOf = (result) => result.content.map((block) => block.text).join('\n');
export const namesOf = (tools) => tools.map((tool) => tool.name);
