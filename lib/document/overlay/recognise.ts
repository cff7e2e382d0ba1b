const OVERLAY_KEY = /(^|[{,])[ \t]*["']?overlay["']?[ \t]*:\s*["']?\d+\.\d/m;
const ACTIONS_KEY = /(^|[{,])[ \t]*["']?actions["']?[ \t]*:/m;
const DOCUMENT_KEY = /(^|[{,])[ \t]*["']?(openapi|swagger)["']?[ \t]*:/m;

/** By its text alone, so that a broken overlay is still known as one. Its actions may well update `openapi`. */
export function looksLikeOverlay(text: string): boolean {
  if (!OVERLAY_KEY.test(text)) return false;
  const actions = text.search(ACTIONS_KEY);
  return !DOCUMENT_KEY.test(actions < 0 ? text : text.slice(0, actions));
}
