import { type Colour, drawPng } from '../png.ts';
import type { Lighthouse } from './coast.ts';

const SCALE = 4;
const WIDTH = 60;
const HEIGHT = 40;
const HORIZON = 32;
const CENTRE = 20;
const WHITE: Colour = [240, 238, 228];
const DARK: Colour = [38, 42, 56];
const PAINT: Record<Lighthouse['colour'], { band: Colour; light: Colour }> = {
  red: { band: [206, 58, 52], light: [255, 138, 112] },
  green: { band: [38, 138, 98], light: [132, 240, 170] },
  white: { band: [62, 74, 102], light: [255, 240, 170] },
};

function mix(from: Colour, to: Colour, share: number): Colour {
  return from.map((channel, index) => channel + ((to[index] ?? 0) - channel) * share) as Colour;
}

function paint({ colour, height }: Lighthouse, x: number, y: number): Colour {
  const { band, light } = PAINT[colour];
  const lamp = Math.round(20 - height / 3);
  const across = Math.abs(x - CENTRE);
  const down = y - lamp;
  if (y >= HORIZON - 2 && y < HORIZON + 3 && across <= 2 * (y - HORIZON) + 9) return DARK;
  if (y >= HORIZON) return (x + y * 7) % 11 < 2 ? [52, 88, 134] : [20, 46, 88];
  if (down > 2 && across <= 2 + down / 12) return Math.floor(down / 3) % 2 ? WHITE : band;
  if ((down === 2 && across <= 3) || (down < -1 && across <= down + 4)) return DARK;
  if (Math.abs(down) <= 1 && across <= 1) return light;
  const sky = mix([14, 20, 54], [74, 66, 118], y / HORIZON);
  if (Math.abs(down) <= across / 6 + 0.5) return mix(sky, light, 0.7 - across / 64);
  return (x * x * 7 + y * y * 13 + x * y) % 97 === 5 ? WHITE : sky;
}

export function postcardOf(lighthouse: Lighthouse): Uint8Array {
  return drawPng(WIDTH * SCALE, HEIGHT * SCALE, (x, y) =>
    paint(lighthouse, Math.floor(x / SCALE), Math.floor(y / SCALE)),
  );
}
