import * as z from 'zod';
import { MAX_OVERLAYS } from '../limits.ts';

/** Overlays as a push, a link, a share or an endpoint's request carries them. */
export const overlaysSchema = z
  .array(z.strictObject({ name: z.string().min(1).max(200), text: z.string() }, 'Expected { name, text }.'))
  .max(MAX_OVERLAYS);
