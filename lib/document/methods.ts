/** The fields of a Path Item that hold an operation. OpenAPI 3.2 puts any other in `additionalOperations`. */
export const METHODS = ['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace', 'query'];
