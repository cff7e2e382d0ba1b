const EVERYWHERE = {
  'x-content-type-options': 'nosniff',
  // The address of a page can hold a share's id or the launch token.
  'referrer-policy': 'no-referrer',
  'x-frame-options': 'DENY',
};

export const API_HEADERS = {
  ...EVERYWHERE,
  'content-security-policy': "default-src 'none'; frame-ancestors 'none'; sandbox",
  'cache-control': 'no-store',
  'x-robots-tag': 'noindex',
};

/** Next's development mode needs `eval` and a WebSocket; a build needs neither. */
export function pageHeaders({ dev, https }: { dev: boolean; https: boolean }): Record<string, string> {
  const policy = [
    "default-src 'self'",
    // Next's prerendered pages start from inline scripts, and code mode's QuickJS is WebAssembly.
    `script-src 'self' 'unsafe-inline' 'wasm-unsafe-eval'${dev ? " 'unsafe-eval'" : ''}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "media-src 'self' data: blob:",
    "worker-src 'self' blob:",
    // The browser itself fetches a document's URL.
    `connect-src 'self' http: https:${dev ? ' ws:' : ''}`,
    "object-src 'none'",
    "frame-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ];
  return {
    ...EVERYWHERE,
    'content-security-policy': policy.join('; '),
    // Under `same-origin`, Try could not tell that its sign-in window has been closed.
    'cross-origin-opener-policy': 'same-origin-allow-popups',
    'permissions-policy': 'camera=(), microphone=(), geolocation=()',
    ...(https && { 'strict-transport-security': 'max-age=31536000' }),
  };
}
