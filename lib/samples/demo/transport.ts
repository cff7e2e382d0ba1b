import type { Transport } from '../../call/transport.ts';
import { DEMO_ORIGIN } from './origin.ts';

const PREFIX = `${DEMO_ORIGIN}/`;

/** Answers the demo API in process, and hands every other request on. */
export function withDemo(transport: Transport): Transport {
  return (request, context) =>
    request.url.startsWith(PREFIX)
      ? import('./api.ts').then(({ answerDemo }) => answerDemo(request))
      : transport(request, context);
}
