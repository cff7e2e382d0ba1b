import type { Catalog } from '../../lib/mapping/catalog.ts';
import type { Listing } from './audit.ts';

/** What the product made of a document, as the plain data that the audit judges. */
export function listingOf(catalog: Catalog): Listing {
  const tools = catalog.tools.map((tool) => {
    const { name, inputSchema } = tool.definition();
    const { parameters, body } = tool.plan();
    const sent = parameters.flatMap(({ name, in: location, value }) =>
      value.from === 'argument' ? [{ name, location, argument: value.argument }] : [],
    );
    return { operation: tool.operation.key, name, inputSchema, sent, mediaType: body?.mediaType };
  });
  return { tools, diagnostics: catalog.diagnostics() };
}
