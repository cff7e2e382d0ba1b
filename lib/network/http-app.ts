import { type Context, type Env, Hono, type MiddlewareHandler } from 'hono';
import { cors } from 'hono/cors';
import { asHttpError, HttpError } from '../mcp/problem.ts';

/** An app that answers every error, unknown path and wrong method with a problem. `onError` hears of what is thrown. */
export function createHttpApp<E extends Env>(notFound: string, onError: (error: HttpError, c: Context<E>) => void) {
  const app = new Hono<E>({ strict: false });
  app.notFound((c) => {
    const allow = ['GET', 'POST', 'PUT', 'DELETE']
      .filter((method) => app.router.match(method, c.req.path)[0].some(([[, route]]) => route.method === method))
      .join(', ');
    if (!allow) return new HttpError('not-found', notFound).toResponse();
    return new HttpError('method-not-allowed', `This route takes ${allow}.`, { headers: { allow } }).toResponse();
  });
  app.onError((cause, c) => {
    const error = asHttpError(cause);
    onError(error, c);
    return error.toResponse();
  });
  return app;
}

/** CORS for the origins that `allows` takes. Any other request is left as it is, even an OPTIONS. */
export function corsFor(allows: (origin: string) => boolean, options: Parameters<typeof cors>[0]): MiddlewareHandler {
  const allowOrigin = cors({ ...options, origin: (origin) => origin });
  return (c, next) => {
    const origin = c.req.header('origin');
    return origin && allows(origin) ? allowOrigin(c, next) : next();
  };
}
