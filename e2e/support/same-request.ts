import type { Seen } from './loopback.ts';

/** A request without what two clients that send the same thing still differ in: the boundary and their own headers. */
export function comparable({ method, url, headers, body }: Seen) {
  const {
    'user-agent': _,
    'accept-encoding': __,
    connection,
    accept,
    expect,
    'content-length': ___,
    ...rest
  } = headers;
  const boundary = /boundary=(.+)/.exec(headers['content-type'] ?? '')?.[1] ?? 'no boundary';
  const head = JSON.stringify(Object.entries(rest).sort());
  return { method, url, head: head.replaceAll(boundary, 'B'), body: body.toString('latin1').replaceAll(boundary, 'B') };
}
