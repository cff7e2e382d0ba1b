export const MB = 1024 * 1024;

export function megabytes(bytes: number): string {
  return `${bytes / MB} MB`;
}
