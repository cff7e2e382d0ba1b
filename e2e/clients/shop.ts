import { sendJson, startLoopback } from '../support/loopback.ts';

export const API_KEY = 'key-of-the-shop';

const query = (name: string, type: string) => ({ name, in: 'query', schema: { type } });
const answers = (schema, status = 200) => ({
  [status]: { description: 'The answer.', content: { 'application/json': { schema } } },
});
const OBJECT = { type: 'object', properties: { id: { type: 'integer' } } };

export const shopDocument = (origin: string, morePaths = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1', description: 'Orders of a shop. All amounts are in cents.' },
  servers: [{ url: origin }],
  security: [{ key: [] }],
  components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
  paths: {
    '/orders': {
      get: {
        operationId: 'list_orders',
        parameters: [query('page', 'integer')],
        responses: answers({ type: 'object', properties: { orders: { type: 'array', items: OBJECT } } }),
      },
    },
    '/customers': {
      get: { operationId: 'list_customers', responses: answers({ type: 'object' }) },
    },
    '/exports': { post: { operationId: 'start_export', responses: answers(OBJECT, 202) } },
    '/ledger': { get: { operationId: 'get_ledger', responses: answers(OBJECT) } },
    '/notes': { get: { operationId: 'get-notes', parameters: [query('length', 'integer')] } },
    '/report': {
      get: { operationId: 'get_report', parameters: [query('seconds', 'number')], responses: answers(OBJECT) },
    },
    ...morePaths,
  },
});

/** About 130,000 characters, which is past every client's limit. */
const CUSTOMERS = Array.from({ length: 100 }, (_, id) => ({
  id,
  name: `Customer ${id}`,
  history: `Ordered on day ${id}. `.repeat(70),
}));

export function answerShop({ url, headers }, response) {
  const { pathname, searchParams } = new URL(url, 'http://shop');
  if (headers['x-key'] !== API_KEY || pathname === '/ledger') return sendJson(response, { error: 'denied' }, 401);
  if (pathname === '/exports') return sendJson(response, {}, 202, { location: '/exports/17' });
  if (pathname === '/customers') return sendJson(response, { customers: CUSTOMERS, last: 'end of the customers' });
  if (pathname === '/notes') {
    const notes = `${'word '.repeat(Number(searchParams.get('length')) / 5)}last word`;
    return response.writeHead(200, { 'content-type': 'text/plain' }).end(notes);
  }
  if (pathname === '/report') {
    const timer = setTimeout(() => sendJson(response, { id: 99 }), Number(searchParams.get('seconds')) * 1000);
    return response.on('close', () => clearTimeout(timer));
  }
  sendJson(response, { orders: [{ id: 1 }, { id: 2 }] }, 200, { link: '</orders?page=2>; rel="next"' });
}

export const startShop = () => startLoopback(answerShop);
