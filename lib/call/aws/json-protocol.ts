import { essence } from '../../base/media-type.ts';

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
