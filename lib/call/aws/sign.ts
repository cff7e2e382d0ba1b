import { AwsV4Signer } from 'aws4fetch';
import { listOf, objectOf, own, textOf } from '../../base/json.ts';
import type { Catalog, SecurityScheme } from '../../mapping/catalog.ts';
import { credentialFormat } from '../credential-names.ts';
import { Refusal } from '../outcome.ts';
import { PLACEHOLDER } from '../request/path.ts';
import type { HttpRequest } from '../transport.ts';

type AwsScheme = Extract<SecurityScheme, { type: 'aws' }>;

const DEFAULT_REGION = 'us-east-1';

/** The endpoints whose signing name, by AWS's service models, is not the one that aws4fetch reads from the host. */
const SIGNING_NAMES: Record<string, string> = {
  'api.tunneling.iot': 'IoTSecuredTunneling',
  appconfigdata: 'appconfig',
  cloudsearchdomain: 'cloudsearch',
  'contact-lens': 'connect',
  'data.iotevents': 'ioteventsdata',
  forecastquery: 'forecast',
  'identity-chime': 'chime',
  iot: 'iot',
  ivsrealtime: 'ivs',
  'media-pipelines-chime': 'chime',
  'meetings-chime': 'chime',
  'memory-db': 'memorydb',
  'messaging-chime': 'chime',
  'migrationhub-config': 'mgh',
  'models-v2-lex': 'lex',
  'participant.connect': 'execute-api',
  'personalize-events': 'personalize',
  'runtime-v2-lex': 'lex',
  's3-control': 's3',
  'service.chime': 'chime',
  'servicecatalog-appregistry': 'servicecatalog',
  'sms-voice.pinpoint': 'sms-voice',
  'voice-chime': 'chime',
};

/** The service and region that a host names. The library's reading needs a signer, though nothing is signed. */
function scopeOf(url: string, headers: HttpRequest['headers']): { service: string; region: string } | undefined {
  if (!URL.canParse(url)) return undefined;
  const host = new URL(url).hostname.replace(/\.(api\.aws|aws\.amazon\.com)$/, '.amazonaws.com');
  const [, endpoint = '', named] = /^(.+?)(?:\.([a-z]{2}-[a-z-]+\d))?\.amazonaws\.com(?:\.cn)?$/.exec(host) ?? [];
  const known = own(SIGNING_NAMES, endpoint);
  if (known) return { service: known, region: named ?? DEFAULT_REGION };
  const { service, region } = new AwsV4Signer({
    url: `https://${host}`,
    headers,
    accessKeyId: '',
    secretAccessKey: '',
  });
  return service ? { service, region } : undefined;
}

/** The document's own server still names the service when `baseUrl` is an emulator or a proxy. */
function declaredUrl({ document, settings }: Catalog): string {
  const { url, variables } = objectOf(listOf(document.servers)[0]);
  return (textOf(url) ?? '').replace(new RegExp(PLACEHOLDER, 'g'), (_, name: string) =>
    String(own(settings.serverVariables, name) ?? objectOf(own(objectOf(variables), name)).default),
  );
}

/** Signature Version 4. A service or region that the scheme does not name is read from the host. */
export async function signForAws(
  request: HttpRequest,
  scheme: AwsScheme,
  credential: string,
  catalog: Catalog,
): Promise<HttpRequest> {
  const [accessKeyId, secretAccessKey, sessionToken] = credential.split(':');
  if (!accessKeyId || !secretAccessKey) {
    throw new Refusal(`The credential for \`${scheme.name}\` must be ${credentialFormat(scheme)}.`);
  }
  const scope = scopeOf(request.url, request.headers) ?? scopeOf(declaredUrl(catalog), request.headers);
  const service = scheme.service ?? scope?.service;
  if (!service) {
    throw new Refusal(`The host names no AWS service. Set \`auth\` to { ${scheme.name}: "aws:SERVICE:REGION" }.`);
  }
  const signer = new AwsV4Signer({
    ...request,
    body: request.body as BodyInit | undefined,
    accessKeyId,
    secretAccessKey,
    sessionToken,
    service,
    region: scheme.region ?? scope?.region,
  });
  return { ...request, headers: Object.fromEntries((await signer.sign()).headers) };
}
