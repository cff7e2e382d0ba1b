/** The low 24 bits of 64-bit FNV-1a, as oas2mcp computes them. They depend only on the constants' low 24 bits. */
export function shortHash(text: string): string {
  let hash = 0x222325;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x1b3) & 0xffffff;
  return hash.toString(16).padStart(6, '0');
}

/** The name itself if it fits, else its start and a hash of the whole. */
export function fitName(name: string, limit: number): string {
  return name.length <= limit ? name : withSuffix(name, shortHash(name), limit);
}

export function withSuffix(name: string, suffix: string, limit: number): string {
  return `${name.slice(0, limit - suffix.length - 1).replace(/_+$/, '')}_${suffix}`;
}
