/** A transport that adds each request to `sent`, and answers 204. */
export function recordingTransport(sent: any[] = []) {
  return async (request) => {
    sent.push(request);
    return { status: 204, headers: {}, body: new Uint8Array() };
  };
}
