/** What the pages of a sign-in share. `html` escapes every value, and a page runs no script and loads nothing. */
import { createHash } from 'node:crypto';
import { html, raw } from 'hono/html';
import { oneLine } from '../base/wording.ts';
import { credentialFormat, credentialPlace, schemeDescription } from '../call/credential-names.ts';
import type { SecurityScheme } from '../mapping/catalog.ts';

/** The colours are those of app/globals.css. */
const STYLE = `
:root { color-scheme: light dark; --surface: #fff; --canvas: #f8f8fa; --line: #e5e5eb; --edge: #cfd0d9; --ink: #1a1b23;
  --muted: #5f6272; --accent: #4353d9; --on-accent: #fff; --warn: #8a5300; --warn-soft: #fdf3dd; --bad: #b8282f; --bad-soft: #fdecec }
@media (prefers-color-scheme: dark) { :root { --surface: #15161b; --canvas: #101115; --line: #272932; --edge: #3d404d; --ink: #e9eaf0;
  --muted: #9da1b2; --accent: #97a3ff; --on-accent: #11132a; --warn: #e8b75e; --warn-soft: #2d2413; --bad: #ff918f; --bad-soft: #33191b } }
* { box-sizing: border-box; margin: 0 }
body { max-width: 32rem; margin: 0 auto; padding: clamp(1rem, 7vh, 4rem) 1rem 2rem; background: var(--canvas); color: var(--ink);
  font: .875rem/1.5 "Inter Variable", Inter, ui-sans-serif, system-ui, sans-serif; overflow-wrap: anywhere }
header { display: flex; align-items: center; gap: .5rem; margin-bottom: 1rem; font-weight: 600; white-space: nowrap }
header svg { flex: none }
header span { margin-left: auto; padding-left: 1rem; color: var(--muted); font-weight: 400; text-align: right; white-space: normal }
main { border: 1px solid var(--line); border-radius: .75rem; background: var(--surface) }
section { display: grid; gap: .75rem; padding: 1.25rem clamp(1rem, 5vw, 1.5rem) }
section + section { border-top: 1px solid var(--line) }
h1 { font-size: 1.25rem; line-height: 1.3; font-weight: 600; letter-spacing: -.01em }
dl { display: grid; grid-template-columns: 9rem minmax(0, 1fr); gap: .5rem 1rem }
dt, small, .muted { color: var(--muted) }
dd { overflow: hidden }
small { display: block; font-size: .8125rem; font-weight: 400 }
q, b, label { font-weight: 600 }
ul { padding: 0; list-style: none }
code { font: 400 .8125rem/1.6 "JetBrains Mono Variable", ui-monospace, monospace }
label { display: grid; gap: .25rem }
summary { width: fit-content; color: var(--accent); cursor: pointer }
details label { margin-top: .75rem }
input, button { min-height: 2.5rem; padding: 0 .75rem; border: 1px solid var(--edge); border-radius: .375rem; background: var(--surface);
  color: inherit; font: inherit }
input { width: 100%; font-size: 1rem; font-weight: 400 }
fieldset { display: grid; gap: .75rem; padding: 0; border: 0 }
legend { margin-bottom: .75rem; padding: 0; font-weight: 600 }
.option { display: flex; gap: .625rem; font-weight: 400 }
.option input { flex: none; width: 1rem; min-height: 1.3125rem; accent-color: var(--accent) }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px }
button { padding: 0 1rem; font-weight: 500; cursor: pointer }
button:hover { opacity: .88 }
.primary { flex: 1; border-color: var(--accent); background: var(--accent); color: var(--on-accent) }
.actions { display: flex; flex-wrap: wrap; gap: .5rem }
.warn, .bad { padding: .625rem .75rem; border-radius: .375rem; background: var(--warn-soft); color: var(--warn); font-size: .8125rem }
.bad { background: var(--bad-soft); color: var(--bad) }
@media (max-width: 26rem) { dl { grid-template-columns: minmax(0, 1fr); gap: 0 } dd + dt { margin-top: .5rem } }
`;

const LOGO = html`<svg aria-hidden="true" width="22" height="22" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#4353d9"/>
<path d="M6.5 8h11M12 8v9.5M6.5 8v2.5M17.5 8v2.5" fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round"/></svg>`;

const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');

export const PAGE_HEADERS = {
  // No `form-action`: Chromium applies it to each redirect after the form, and a provider may redirect anywhere.
  'content-security-policy': `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; base-uri 'none'; frame-ancestors 'none'`,
  'x-frame-options': 'DENY',
  // Under `no-referrer` a form is sent with `Origin: null`.
  'referrer-policy': 'same-origin',
  'x-robots-tag': 'noindex',
};

/** `content` is one or more `<section>`s. */
export function page(title: string, host: string, content: unknown) {
  return html`<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1"><title>${title} · Toolwright</title><style>${raw(STYLE)}</style></head>
<body><header>${LOGO}Toolwright<span>${host}</span></header><main>${content}</main></body></html>`;
}

/** One line of a `<dl>`. */
export const row = (term: string, detail: unknown) => html`<dt>${term}</dt><dd>${detail}</dd>`;

/** Someone else's words, kept from passing for the page's own. */
export const quoted = (text: string) => html`<q><bdi>${oneLine(text, 80)}</bdi></q>`;

/** A host without TLS keeps its `http://`, so that it stands out. */
export function hosts(origins: readonly string[]) {
  return html`<ul>${[...new Set(origins)].map((origin) => html`<li><b>${origin.replace(/^https:\/\//, '')}</b></li>`)}</ul>`;
}

export function input(label: unknown, name: string, { isSecret = true, isRequired = false, note = '' as unknown }) {
  return html`<label><span>${label}</span><input name="${name}" type="${isSecret ? 'password' : 'text'}" autocomplete="off"
autocapitalize="off" spellcheck="false"${isRequired && raw(' required')}>${note && html`<small>${note}</small>`}</label>`;
}

const isBasic = (scheme: SecurityScheme) => scheme.type === 'http' && scheme.scheme === 'basic';

/** The fields in which a person types a scheme's credential. `name` tells them from the form's others. */
export function keyInputs(scheme: SecurityScheme, name: string, isRequired: boolean) {
  const description = schemeDescription(scheme);
  const note = html`It goes ${credentialPlace(scheme)}.${description && html` The API's document says: <i><bdi>“${description}”</bdi></i>`}`;
  const label = (text: string) => html`${text} <code class="muted"><bdi>${oneLine(scheme.name, 60)}</bdi></code>`;
  // Some APIs take their key as the user name, with no password.
  if (isBasic(scheme)) {
    return html`${input(label('User name'), `${name}-user`, { isSecret: false, isRequired })}${input('Password', name, { note })}`;
  }
  const format = credentialFormat(scheme).replace(/^(the|an) (.)/, (_, __, first) => first.toUpperCase());
  return input(label(format), name, { isRequired, note });
}

/** What was typed in those fields. Undefined when they were left empty. */
export function typedKey(scheme: SecurityScheme, name: string, form: URLSearchParams): string | undefined {
  const [user, secret] = [form.get(`${name}-user`)?.trim() ?? '', form.get(name) ?? ''];
  if (isBasic(scheme)) return user || secret ? `${user}:${secret}` : undefined;
  return secret.trim() || undefined;
}
