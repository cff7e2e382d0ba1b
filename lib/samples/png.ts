import { zlibSync } from 'fflate';

export type Colour = [red: number, green: number, blue: number];

const SIGNATURE = [0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a];
const EIGHT_BIT_RGB = [8, 2, 0, 0, 0];

function bigEndian(value: number): number[] {
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 0xff);
}

function crc32(bytes: number[]): number {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

function chunk(type: string, data: Iterable<number>): number[] {
  const typed = [...new TextEncoder().encode(type), ...data];
  return [...bigEndian(typed.length - 4), ...typed, ...bigEndian(crc32(typed))];
}

/** A small PNG, painted one pixel at a time. */
export function drawPng(width: number, height: number, paint: (x: number, y: number) => Colour): Uint8Array {
  const stride = 1 + width * 3;
  const rows = new Uint8Array(height * stride);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) rows.set(paint(x, y), y * stride + 1 + x * 3);
  const header = [...bigEndian(width), ...bigEndian(height), ...EIGHT_BIT_RGB];
  return Uint8Array.from([
    ...SIGNATURE,
    ...chunk('IHDR', header),
    ...chunk('IDAT', zlibSync(rows)),
    ...chunk('IEND', []),
  ]);
}
