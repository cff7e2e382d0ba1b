import { inPath, jsonBody, object, query, string } from '../../document/document.fixture.ts';

export const SHOP_SETTINGS = {
  exclude: ['deleteOrder', 'tag:admin'],
  fixed: { tenant: 'acme' },
  operations: { createOrder: { omit: ['body.discount'] } },
};

/** A small API. `change` edits its paths, or the rest of it, into another version. */
export function shop(
  change: (paths: any, document: any) => unknown = () => {},
  url = 'https://api.example.com/v1',
): any {
  const byId = [inPath('id')];
  const paths = {
    '/orders': {
      get: { operationId: 'listOrders', tags: ['orders'], parameters: [query('tenant')] },
      post: {
        operationId: 'createOrder',
        tags: ['orders'],
        requestBody: jsonBody(object({ sku: string, discount: string })),
      },
    },
    '/orders/{id}': {
      get: { operationId: 'getOrder', tags: ['orders'], parameters: byId },
      delete: { operationId: 'deleteOrder', tags: ['orders'], parameters: byId },
    },
    '/customers': { get: { operationId: 'listCustomers', parameters: [query('tenant')] } },
    '/audit': {
      get: { operationId: 'readAudit', tags: ['admin'] },
      delete: { operationId: 'wipeAudit', tags: ['admin'] },
    },
    '/health': { get: {} },
  };
  const document = { openapi: '3.0.3', info: { title: 'Shop', version: '1' }, servers: [{ url }], paths };
  change(paths, document);
  return document;
}

export const SHOP_TOOLS = ['listOrders', 'createOrder', 'getOrder', 'listCustomers', 'get_health'];

export function addPurge(paths): void {
  paths['/orders/purge'] = { get: { operationId: 'purgeOrders', tags: ['orders'] } };
}

export function renameTenant(paths): void {
  paths['/orders'].get.parameters = [query('tenantId')];
}
