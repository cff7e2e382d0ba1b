import { parseUrl } from '../../base/url.ts';

/** An error of RFC 6749 section 5.2 or RFC 7591 section 3.2.2. Its message is fit for the client and the person. */
export class ProtocolError extends Error {
  override name = 'ProtocolError';
  readonly code: string;

  constructor(code: string, description: string) {
    super(description);
    this.code = code;
  }

  toResponse(): Response {
    // The RFC allows a description only printable ASCII without quotes and backslashes.
    const description = this.message.replace(/[^ !#-[\]-~]/g, '');
    return Response.json({ error: this.code, error_description: description }, { status: 400 });
  }
}

/** A request's parameters, of which none may come twice. Any `resource` (RFC 8707) must be this one. */
export function parametersFor(resourceUrl: string, text: string): URLSearchParams {
  const parameters = new URLSearchParams(text);
  const names = [...parameters.keys()].filter((name) => name !== 'resource');
  if (new Set(names).size < names.length) throw new ProtocolError('invalid_request', 'A parameter is given twice.');
  const plain = (url: string) => parseUrl(url)?.href.replace(/\/$/, '');
  if (parameters.getAll('resource').some((url) => url && plain(url) !== plain(resourceUrl))) {
    throw new ProtocolError('invalid_target', `This server gives access to ${resourceUrl} only.`);
  }
  return parameters;
}
