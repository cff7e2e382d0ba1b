import { afterEach, describe, expect, test, vi } from 'vitest';
import { list, string } from '../../document/document.fixture.ts';
import { bodyOf, startApi, toolOf } from '../api.fixture.ts';
import { signForAws } from './sign.ts';

const api = await startApi();
const KEY = 'AKIDEXAMPLE:wJalrXUtnFEMI/K7MDENG+bPxRfiCYEXAMPLEKEY';

describe('Signature Version 4', () => {
  afterEach(() => vi.useRealTimers());

  // From AWS's published test suite: get-vanilla, post-vanilla and get-vanilla-query-order-key-case. Nothing is sent.
  test.each([
    ['GET', '', '5fa00fa31553b73ebf1942676e86291e8372ff2a2260956d9b8aae1d763fbf31'],
    ['POST', '', '5da7c1a2acd57cee7505fc6676e4e544621c30862966e37dddb68e92efbe5d6b'],
    ['GET', '?Param2=value2&Param1=value1', 'b97d918cfa904a5beff61c982a1b6f458b799221646efd99d3219ec94cdf2500'],
  ])('%s /%s', async (method, query, signature) => {
    const { catalog } = await toolOf({}, api.origin);
    vi.setSystemTime(new Date('2015-08-30T12:36:00Z'));
    const request = { method, url: `https://example.amazonaws.com/${query}`, headers: {} };
    const scheme = { name: 'aws', type: 'aws', service: 'service', region: 'us-east-1' } as const;
    expect((await signForAws(request, scheme, KEY, catalog)).headers.authorization).toBe(
      `AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20150830/us-east-1/service/aws4_request, SignedHeaders=host;x-amz-date, Signature=${signature}`,
    );
  });

  test('signs a call, with a session token', async () => {
    const settings = { auth: { aws: 'aws:sqs:eu-west-1' } };
    const { sent, outcome } = await api.call({ settings }, {}, { credentials: () => `${KEY}:session` });
    expect(sent.headers).toMatchObject({
      authorization: expect.stringContaining('/eu-west-1/sqs/aws4_request'),
      'x-amz-security-token': 'session',
    });
    expect(outcome.request.headers.authorization).toBe('AWS4-HMAC-SHA256 REDACTED');
  });

  test.each([
    ['dynamodb.{region}.amazonaws.com', 'eu-west-2/dynamodb'],
    ['s3{dot}{region}.amazonaws.com', 'eu-west-2/s3'],
    ['memory-db.{region}.amazonaws.com', 'eu-west-2/memorydb'],
    ['internetmonitor.{region}.api.aws', 'eu-west-2/internetmonitor'],
    ['service.chime.aws.amazon.com', 'us-east-1/chime'],
  ])('takes the scope from the server %s when baseUrl names none', async (host, scope) => {
    const settings = { auth: { aws: 'aws' }, baseUrl: api.origin, serverVariables: { region: 'eu-west-2' } };
    const root = { servers: [{ url: `https://${host}`, variables: { dot: { default: '.' } } }] };
    const { sent } = await api.call({ settings, root }, {}, { credentials: () => KEY });
    expect(sent.headers.authorization).toContain(`/${scope}/aws4_request`);
  });

  test('says what to set when no host names a service', async () => {
    const { text, all } = await api.call({ settings: { auth: { aws: 'aws' } } }, {}, { credentials: () => KEY });
    expect([text, all]).toEqual([expect.stringContaining('aws:SERVICE:REGION'), []]);
  });
});

test.each([
  ['DynamoDB_20120810.ListTables', 'application/json', 'application/x-amz-json-1.0'],
  ['TrentService.ListKeys', 'application/json', 'application/x-amz-json-1.1'],
  ['Newer.List', 'application/x-amz-json-1.0', 'application/x-amz-json-1.0'],
])('the target %s, declared as %s, goes as %s', async (target, declared, expected) => {
  const parameters = [{ name: 'X-Amz-Target', in: 'header', required: true, schema: { enum: [target] } }];
  const { sent } = await api.call({ ...bodyOf(declared, { type: 'object' }), parameters }, { body: {} });
  expect(sent.headers).toMatchObject({ 'content-type': expected, 'x-amz-target': target });
});

describe('the query protocol', () => {
  const named = (name, schema) => ({ allOf: [schema, { xml: { name } }] });
  const map = (more = {}) => ({ type: 'object', additionalProperties: string, ...more });
  const flat = { xml: { wrapped: false } };
  const filter = { type: 'object', properties: { Values: named('value', list(named('item', string))) } };

  test.each([
    ['sns', 'Tags', list({ type: 'object' }), [{ Key: 'a b' }], 'Tags.member.1.Key=a%20b'],
    ['rds', 'Ids', list(named('Id', string)), ['a', 'b'], 'Ids.Id.1=a&Ids.Id.2=b'],
    ['rds', 'Ids', list(string), [], 'Ids='],
    ['sqs', 'Names', list(named('Name', string), flat), ['a'], 'Name.1=a'],
    ['sns', 'Attributes', map(), { a: 'b' }, 'Attributes.entry.1.key=a&Attributes.entry.1.value=b'],
    ['sqs', 'Attribute', map(flat), { a: 'b' }, 'Attribute.1.Name=a&Attribute.1.Value=b'],
    ['sqs', 'Tag', map(flat), { a: 'b' }, 'Tag.1.Key=a&Tag.1.Value=b'],
    ['ec2', 'Filter', list(filter), [{ Values: ['a'] }], 'Filter.1.Value.1=a'],
  ])('numbers the members of %s %s (%#)', async (service, name, schema, value, query) => {
    const root = { info: { title: service, version: '1', 'x-serviceName': service } };
    const sketch = { root, path: '/#Action=Act', parameters: [{ name, in: 'query', schema }] };
    expect((await api.call(sketch, { [name]: value })).sent.url).toBe(`/?${query}`);
  });
});
