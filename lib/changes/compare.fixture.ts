import { previewCatalog } from '../mapping/create-catalog.ts';
import { compareCatalogs } from './compare.ts';

export const api = (paths: any, rest: any = {}) => ({
  openapi: '3.1.0',
  info: { title: 'Test', version: '1' },
  servers: [{ url: 'https://api.example.com' }],
  paths,
  ...rest,
});

export function compare(before: any, after: any, settings: any = {}, newSettings = settings) {
  return compareCatalogs(previewCatalog(before, settings), previewCatalog(after, newSettings), (text) => text.length);
}
