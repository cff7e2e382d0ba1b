// Stands in for the SDK's Node shims in our bundles. Those load Ajv at start, for elicitation, which we never use.
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';

export const { process } = globalThis;
