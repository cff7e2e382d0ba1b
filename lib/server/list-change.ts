import type { Generation } from './live-sources.ts';

/** Whether clients need to list again. In search mode they rarely do. */
export function listDiffers(now: Generation, before: Generation): boolean {
  const face = ({ gateway, sources }: Generation) =>
    JSON.stringify([gateway.list(), sources.map(({ config }) => config.roles)]);
  return face(now) !== face(before);
}
