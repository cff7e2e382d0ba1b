import { type Colour, drawPng } from '../png.ts';

export const COLOURS = ['red', 'green', 'white'] as const;

interface Lighthouse {
  id: string;
  name: string;
  colour: (typeof COLOURS)[number];
  height: number;
  signal?: string;
}

export function idOf(name: string): string {
  return name.trim().toLowerCase().replace(/\s+/g, '-');
}

const COAST: [name: string, colour: Lighthouse['colour'], height: number, signal: string, lastNight: string][] = [
  ['Cape Patience', 'white', 44, 'One long flash every 30 seconds', 'Waited for the ferry. Still waiting.'],
  ['Gull Rock', 'red', 31, 'Two flashes every 10 seconds', 'Gulls took the sandwiches again.'],
  ['Teapot Point', 'green', 12, 'Steady, with a whistle in fog', 'Fog came in. Whistled for two hours.'],
  ['Little Wink', 'white', 7, 'One short flash every 3 seconds', 'A seal asleep on the steps. Used the window.'],
  ['Marmalade Head', 'red', 26, 'Three flashes every 15 seconds', 'Counted the stairs: 131. One more than in June.'],
  ['Last Orders', 'green', 38, 'Two long flashes every 20 seconds', 'All boats home.'],
];

export const LIGHTHOUSES: Lighthouse[] = COAST.map(([name, colour, height, signal]) => ({
  id: idOf(name),
  name,
  colour,
  height,
  signal,
}));

export function logbookOf(lighthouse: Lighthouse) {
  return [
    { time: '19:42', note: 'Lamp lit.' },
    { time: '02:15', note: COAST[LIGHTHOUSES.indexOf(lighthouse)]?.[4] },
    { time: '06:08', note: 'Lamp out. Lens polished.' },
  ];
}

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
