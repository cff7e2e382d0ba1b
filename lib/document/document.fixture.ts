// The parts from which tests build OpenAPI documents.

export const string = { type: 'string' };
export const integer = { type: 'integer' };
export const object = (properties: any = {}, more = {}) => ({ type: 'object', properties, ...more });
export const list = (items: any, more = {}) => ({ type: 'array', items, ...more });
export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const jsonBody = (schema: any, required = true) => ({ required, content: { 'application/json': { schema } } });
export const query = (name: string, more = {}) => ({ name, in: 'query', schema: string, ...more });
export const header = (name: string, more = {}) => query(name, { in: 'header', ...more });
export const inPath = (name: string, more = {}) => query(name, { in: 'path', required: true, ...more });

/** A parameter for each placeholder of a path. */
export const parametersOf = (path: string) => [...path.matchAll(/\{(.+?)\}/g)].map(([, name]) => inPath(name));
