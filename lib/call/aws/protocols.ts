import { isObject, type JsonObject, objectOf, own, textOf } from '../../base/json.ts';
import { essence } from '../../base/media-type.ts';
import type { Document } from '../../document/document.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { flatten } from '../../schema/all-of.ts';
import { resolverFor } from '../../schema/references.ts';
import type { Given } from '../request/path.ts';
import { type Pair, percentEncode, scalarText } from '../request/styles.ts';

/** The targets of the services that speak version 1.0, by AWS's service models. The others speak 1.1. */
const VERSION_1_0 = new Set([
  'AmazonSQS',
  'AppRunner',
  'AWSKendraRerankingFrontendService',
  'AWSLookoutEquipmentFrontendService',
  'AwsProton20200720',
  'AWSStepFunctions',
  'BackupOnPremises_v20210101',
  'CloudApiService',
  'com.amazonaws.codestar.connections.CodeStar_connections_20191201',
  'ComputeOptimizerService',
  'DynamoDB_20120810',
  'DynamoDBStreams_20120810',
  'HealthLake',
  'IoTAutobahnControlPlane',
  'KeyspacesService',
  'NetworkFirewall_20201112',
  'OpenSearchServerless',
  'PaymentCryptographyControlPlane',
  'PinpointSMSVoiceV2',
  'QLDBSession',
  'SimpleWorkflowService',
  'Timestream_20181101',
  'ToggleCustomerAPI',
  'VerifiedPermissions',
  'VoiceID',
]);

/** AWS's JSON protocols each require a media type of their own, which its converted documents give as plain JSON. */
export function awsJsonType(target: string | undefined, declared: string): string {
  if (target === undefined || essence(declared) !== 'application/json') return declared;
  return `application/x-amz-json-${VERSION_1_0.has(target.slice(0, target.lastIndexOf('.'))) ? '1.0' : '1.1'}`;
}

// AWS's query protocols number the members of a list, as in `Tags.member.1.Key=a`. No OpenAPI style says that, so
// its converted documents declare the default one and keep the wire names as `xml` hints.

interface Member {
  shape: JsonObject;
  wireName: string | undefined;
  isFlat: boolean;
}

/** A member is a shape, or an `allOf` of the shape and what is said of it in this place. */
function memberOf(document: Document, schema: unknown): Member {
  const { schema: shape, parts } = flatten(schema, resolverFor(document));
  const xml = (key: string) => parts.map((part) => objectOf(part.xml)[key]).find((value) => value !== undefined);
  return { shape, wireName: textOf(xml('name')), isFlat: xml('wrapped') === false };
}

/** The documents lose the names of a map's two parts. SQS's flat maps and message attributes have their own. */
function entryNames(name: string, isFlat: boolean): [key: string, value: string] {
  if (!isFlat && !name.endsWith('MessageAttributes')) return ['key', 'value'];
  return [/^Tags?$/.test(name) ? 'Key' : 'Name', 'Value'];
}

export function usesAwsQuery({ catalog, operation }: Tool): boolean {
  return catalog.settings.rules.vendorQuirks && operation.path.includes('#Action=');
}

export function awsQueryPairs(document: Document, { parameter, value }: Given): Pair[] {
  // EC2 has a protocol of its own: every list is flat, and every name has a capital.
  const isEc2 = objectOf(document.info)['x-serviceName'] === 'ec2';

  function listPairs(name: string, items: unknown[], { shape, isFlat }: Member): Pair[] {
    if (items.length === 0) return isEc2 ? [] : [[name, '']];
    const item = memberOf(document, shape.items);
    let prefix = name;
    if (!isEc2 && !isFlat) prefix = `${name}.${item.wireName ?? 'member'}`;
    else if (!isEc2 && item.wireName) prefix = name.slice(0, name.lastIndexOf('.') + 1) + item.wireName;
    return items.flatMap((each, index) => pairs(`${prefix}.${index + 1}`, each, item));
  }

  function mapPairs(name: string, map: object, { shape, isFlat }: Member): Pair[] {
    const member = memberOf(document, shape.additionalProperties);
    const [keyName, valueName] = entryNames(name, isFlat);
    return Object.entries(map).flatMap(([key, each], index): Pair[] => {
      const entry = `${name}${isFlat ? '' : '.entry'}.${index + 1}`;
      return [[`${entry}.${keyName}`, percentEncode(key)], ...pairs(`${entry}.${valueName}`, each, member)];
    });
  }

  function pairs(name: string, given: unknown, member: Member): Pair[] {
    if (given === null || given === undefined) return [];
    if (Array.isArray(given)) return listPairs(name, given, member);
    if (!isObject(given)) return [[name, percentEncode(scalarText(given))]];
    if (isObject(member.shape.additionalProperties)) return mapPairs(name, given, member);
    return Object.entries(given).flatMap(([key, each]) => {
      const field = memberOf(document, own(objectOf(member.shape.properties), key));
      const word = field.wireName ?? key;
      return pairs(`${name}.${isEc2 ? word.charAt(0).toUpperCase() + word.slice(1) : word}`, each, field);
    });
  }

  return pairs(parameter.name, value, memberOf(document, parameter.source.schema));
}
