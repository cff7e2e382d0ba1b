import { jsonBody } from '../document/document.fixture.ts';
import type { Settings } from '../settings/schema.ts';
import { createCatalog } from './create-catalog.ts';

export function catalogOf(paths: any, settings: Settings = {}, rest: any = {}) {
  const servers = [{ url: 'https://api.example.com/v1' }];
  return createCatalog({ openapi: '3.0.3', info: { title: 'Test', version: '1' }, servers, paths, ...rest }, settings);
}

/** The one tool of a one-operation document, with what tests most often read from it. */
export function toolOf(operation: any, { path = '/things', method = 'post', settings = {}, ...rest }: any = {}) {
  const catalog = catalogOf({ [path]: { [method]: { operationId: 'op', ...operation } } }, settings, rest);
  const [tool] = catalog.tools;
  if (!tool) throw new Error(`No tool: ${catalog.skipped[0]?.reason}`);
  const definition: any = tool.definition();
  const codes = catalog.diagnostics().map(({ code }) => code);
  return {
    catalog,
    definition,
    plan: tool.plan() as any,
    input: definition.inputSchema,
    args: definition.inputSchema.properties,
    codes,
  };
}

export function bodyOf(schema: any, schemas: any = {}, settings: Settings = {}) {
  const tool = toolOf({ requestBody: jsonBody(schema) }, { components: { schemas }, settings });
  return { ...tool, body: tool.args.body };
}

export const toolNames = ({ tools }: any) => tools.map(({ name }) => name);
