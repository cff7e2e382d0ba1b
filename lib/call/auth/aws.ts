import { AwsV4Signer } from 'aws4fetch';
import type { SecurityScheme } from '../../mapping/catalog.ts';
import { credentialFormat } from '../credential-names.ts';
import { Refusal } from '../outcome.ts';
import type { HttpRequest } from '../transport.ts';

type AwsScheme = Extract<SecurityScheme, { type: 'aws' }>;

/** Signature Version 4. A service or region that the scheme does not name is read from the host. */
export async function signForAws(request: HttpRequest, scheme: AwsScheme, credential: string): Promise<HttpRequest> {
  const [accessKeyId, secretAccessKey, sessionToken] = credential.split(':');
  if (!accessKeyId || !secretAccessKey) {
    throw new Refusal(`The credential for \`${scheme.name}\` must be ${credentialFormat(scheme)}.`);
  }
  const signer = new AwsV4Signer({
    ...request,
    body: request.body as BodyInit | undefined,
    accessKeyId,
    secretAccessKey,
    sessionToken,
    service: scheme.service,
    region: scheme.region,
  });
  if (!signer.service) {
    throw new Refusal(`The host names no AWS service. Set \`auth\` to { ${scheme.name}: "aws:SERVICE:REGION" }.`);
  }
  return { ...request, headers: Object.fromEntries((await signer.sign()).headers) };
}
