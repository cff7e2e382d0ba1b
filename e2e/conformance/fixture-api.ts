import { startLoopback } from '../support/loopback.ts';

/** The tools that the suite calls by name, as an API: each one's status, media type and body. */
const ANSWERS: Record<string, [number, string, string | Uint8Array]> = {
  test_simple_text: [200, 'text/plain', 'Some text.'],
  test_image_content: [200, 'image/png', Buffer.from('89504e470d0a1a0a', 'hex')],
  test_audio_content: [200, 'audio/wav', Buffer.from('RIFF\0\0\0\0WAVE')],
  test_embedded_resource: [200, 'application/pdf', Buffer.from('%PDF-1.7\n\xff\xfe', 'latin1')],
  // The suite checks that these two send no log message and no request of their own.
  test_logging_tool: [200, 'text/plain', 'Done.'],
  test_streaming_elicitation: [200, 'text/plain', 'Done.'],
  test_error_handling: [500, 'text/plain', 'This always fails.'],
};

export async function startFixtureApi() {
  const api = await startLoopback(({ url }, response) => {
    const [status, type, body] = ANSWERS[url.slice(1)];
    response.writeHead(status, { 'content-type': type }).end(body);
  });
  const paths = Object.entries(ANSWERS).map(([name, [status, type]]) => {
    const responses = { [status]: { description: 'The answer.', content: { [type]: {} } } };
    return [`/${name}`, { get: { operationId: name, summary: `Answers with ${type}.`, responses } }];
  });
  const info = { title: 'Conformance', version: '1' };
  return {
    ...api,
    document: { openapi: '3.1.0', info, servers: [{ url: api.origin }], paths: Object.fromEntries(paths) },
  };
}
