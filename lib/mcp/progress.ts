import { ProtocolErrorCode, type RequestId } from '@modelcontextprotocol/server';
import { asHttpError } from './problem.ts';

/** Well within the idle limits of clients and proxies, which start at 30 s, and longer than most calls. */
const PROGRESS_SECONDS = 10;

export interface StartedCall {
  id: RequestId;
  progressToken?: string | number;
  /** For the client, at once: a question, or its withdrawal. */
  message?: object;
}

/** How much work is left is never known, so progress counts seconds and has no total. */
export function progressOf(progressToken: string | number, seconds: number) {
  const params = { progressToken, progress: seconds, message: `Running for ${seconds} s` };
  return { method: 'notifications/progress', params } as const;
}

/** Calls `tick` with the seconds so far, until the returned timer is cleared. */
export function whileRunning(tick: (seconds: number) => void) {
  let ticks = 0;
  return setInterval(() => tick(++ticks * PROGRESS_SECONDS), PROGRESS_SECONDS * 1000);
}

/**
 * The answer to an HTTP request. If a call that `work` starts takes long, the answer is an event stream instead,
 * which carries progress or a comment until the result. A quick call stays plain JSON, which costs far less.
 */
export function streamWhenSlow(
  request: Request,
  work: (onCall: (call: StartedCall) => void) => Promise<Response>,
  onLateError?: (error: unknown) => void,
): Promise<Response> {
  return new Promise((resolve, reject) => {
    // By id, since a hosted call starts again when its worker is replaced.
    const calls = new Map<RequestId, StartedCall>();
    let timer: ReturnType<typeof whileRunning> | undefined;
    let stream: EventStream | undefined;
    // A cancelled call withdraws its question after its request has ended.
    let isOver = false;

    function opened(): EventStream {
      stream ??= openEventStream();
      resolve(stream.response);
      return stream;
    }

    function tick(seconds: number): void {
      if (!request.headers.get('accept')?.includes('text/event-stream')) return;
      const stream = opened();
      stream.keepAlive();
      for (const { progressToken } of calls.values()) {
        if (progressToken !== undefined) stream.send({ jsonrpc: '2.0', ...progressOf(progressToken, seconds) });
      }
    }

    async function finish(response: Response): Promise<void> {
      isOver = true;
      clearInterval(timer);
      if (!stream) return resolve(response);
      if (!response.ok) throw new Error(`A call ended with HTTP ${response.status} after its stream had opened.`);
      // A cancelled call has no answer.
      if (response.status === 200) stream.send(new Uint8Array(await response.arrayBuffer()));
      stream.end();
    }

    function fail(cause: unknown): void {
      isOver = true;
      clearInterval(timer);
      if (!stream) return void reject(cause);
      onLateError?.(cause);
      const error = { code: ProtocolErrorCode.InternalError, message: asHttpError(cause).message };
      for (const id of calls.keys()) stream.send({ jsonrpc: '2.0', id, error });
      stream.end();
    }

    work((call) => {
      if (isOver) return;
      calls.set(call.id, call);
      timer ??= whileRunning(tick);
      if (call.message) opened().send(call.message);
    })
      .then(finish)
      .catch(fail);
  });
}

const STREAM_HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-store, no-transform',
  // Otherwise nginx holds the events back.
  'x-accel-buffering': 'no',
};

type EventStream = ReturnType<typeof openEventStream>;

function openEventStream() {
  let open: ReadableStreamDefaultController<Uint8Array> | undefined;
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      open = controller;
    },
    cancel() {
      open = undefined;
    },
  });
  const encoder = new TextEncoder();
  const write = (part: string | Uint8Array) => open?.enqueue(typeof part === 'string' ? encoder.encode(part) : part);
  return {
    response: new Response(body, { headers: STREAM_HEADERS }),
    keepAlive: () => write(': keepalive\n\n'),
    /** Takes a message, or its JSON in one line. */
    send(message: object | Uint8Array): void {
      write('event: message\ndata: ');
      write(message instanceof Uint8Array ? message : JSON.stringify(message));
      write('\n\n');
    },
    end: () => open?.close(),
  };
}
