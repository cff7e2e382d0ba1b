import type { Generation } from './live-sources.ts';

/** Whether clients need to list again. In search mode they rarely do. */
export function listDiffers(now: Generation, before: Generation): boolean {
  const listed = ({ gateway, sources }: Generation) =>
    JSON.stringify([gateway.list(), sources.map(({ config }) => config.roles)]);
  return listed(now) !== listed(before);
}
