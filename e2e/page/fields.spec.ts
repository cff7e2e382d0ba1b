import { button, expect, expectStored, figure, paste, showTab, test, visit } from '../support/page.ts';

const example = {
  orders: [{ id: 41, note: 'Leave it by the blue door', 'ship-to': { city: 'Oban', street: 'Pier Road' } }],
  next_cursor: 'c2',
};
const SHOP = {
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: 'https://shop.example.com' }],
  paths: {
    '/orders': {
      get: {
        operationId: 'listOrders',
        responses: { 200: { description: 'OK', content: { 'application/json': { example } } } },
      },
    },
  },
};

test('ticked fields become the default select, which can be undone, reloaded and written by hand', async ({ page }) => {
  const picker = page.getByRole('region', { name: 'Result fields' });
  const field = (name: string) => picker.getByRole('checkbox', { name, exact: true });
  const expression = picker.getByRole('textbox', { name: 'Default select' });
  const sampleCall = page.getByRole('region', { name: 'Sample call' });
  const write = async (text: string) => {
    await expression.fill(text);
    await expression.blur();
  };
  await visit(page);
  await paste(page, SHOP);
  await showTab(page, 'Tool');
  await expect(sampleCall).toContainText('blue door');

  await field('orders.id').click();
  await button(page, 'Fields of orders.ship-to').click();
  await field('orders.ship-to.city').click();
  const picked = '{orders: orders[].{id: id, "ship-to": "ship-to".{city: city}}, next_cursor: next_cursor}';
  await expect(expression).toHaveValue(picked);
  await expect(picker.getByRole('status')).toHaveText(/^\d+ → \d+ tokens$/);
  await expect(sampleCall).toContainText('default select was applied');
  await expect(sampleCall).not.toContainText('blue door');
  await expect(figure(page, 'This tool in tools/list')).toContainText('@ gives everything');

  await button(page, 'Undo').click();
  await expect(field('orders.ship-to.city')).not.toBeChecked();
  await expect(field('orders.id')).toBeChecked();
  await button(page, 'Redo').click();
  await expect(expression).toHaveValue(picked);
  await expectStored(page, 'city: city');
  await page.reload();
  await expect(field('orders.ship-to.city')).toBeChecked();

  await write('orders[');
  await expect(picker.getByRole('alert')).toContainText('Expected a JMESPath');
  await write('orders[?id > `1`].note');
  await expect(picker).toContainText('does more than pick fields');
  await expect(picker.getByRole('checkbox')).toHaveCount(0);
  await write('items[].id');
  await expect(picker).toContainText('matches nothing in the sample');
  await picker.getByRole('button', { name: 'Clear' }).click();
  await expect(field('orders.id')).not.toBeChecked();

  await showTab(page, 'Try');
  await page.getByRole('tabpanel').getByLabel('select').fill('orders[0].note');
  await button(page, 'Send sample').click();
  await expect(figure(page, 'MCP result')).toContainText('blue door');
  await expect(figure(page, 'MCP result')).not.toContainText('Oban');
});
