const VERBS = [
  ['get', 'list', ''],
  ['post', 'create', ''],
  ['get', 'get', '/{id}'],
  ['patch', 'update', '/{id}'],
  ['delete', 'delete', '/{id}'],
];
const parameter = (name: string) => ({
  name,
  in: 'path',
  required: true,
  schema: { type: 'string' },
  example: `${name}-1`,
});
const body = {
  content: { 'application/json': { schema: { type: 'object', properties: { note: { type: 'string' } } } } },
};

/** 1,200 operations: 80 tags of 15, one of which is `invoices`. */
export function depotDocument(origin = 'https://depot.example.com') {
  const tags = Array.from({ length: 80 }, (_, index) => (index === 40 ? 'invoices' : `area${index}`));
  const paths = {};
  for (const tag of tags) {
    for (const noun of ['drafts', 'lines', 'payments']) {
      for (const [method, verb, tail] of VERBS) {
        const path = `/{account}/${tag}/${noun}${tail}`;
        paths[path] ??= {};
        paths[path][method] = {
          operationId: `${verb}_${tag}_${noun}`,
          summary: `${verb} the ${noun} of ${tag}`,
          tags: [tag],
          parameters: [parameter('account'), ...(tail ? [parameter('id')] : [])],
          ...(['post', 'patch'].includes(method) && { requestBody: body }),
          responses: {
            200: { description: 'OK', content: { 'application/json': { example: { from: 'the sample' } } } },
          },
        };
      }
    }
  }
  return { openapi: '3.1.0', info: { title: 'Depot', version: '1' }, servers: [{ url: origin }], paths };
}
