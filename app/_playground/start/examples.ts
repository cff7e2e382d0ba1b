export interface Example {
  name: string;
  about: string;
  text(): Promise<string>;
}

export const EXAMPLES = [
  {
    name: 'Lighthouses',
    about: 'A demo API that really answers',
    text: async () => (await import('../../../lib/samples/demo/document.ts')).DEMO_DOCUMENT,
  },
  {
    name: 'Field notes',
    about: 'Recursion, unions and uploads',
    text: async () => (await import('./field-notes.ts')).FIELD_NOTES,
  },
  {
    name: 'Bike share',
    about: 'Swagger 2.0',
    text: async () => (await import('./bike-share.ts')).BIKE_SHARE,
  },
] as const satisfies Example[];
