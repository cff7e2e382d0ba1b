export const COLOURS = ['red', 'green', 'white'] as const;

export interface Lighthouse {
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
