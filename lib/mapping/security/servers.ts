import { type Json, listOf, objectOf, own, textOf } from '../../base/json.ts';
import { once, oncePer } from '../../base/once.ts';
import { isUrl, parseUrl } from '../../base/url.ts';
import type { Document } from '../../document/document.ts';
import { BASE_PATH_MARK, isBareHost, relativePath } from '../../document/servers.ts';
import { type ResolvedSettings, resolveSettings } from '../../settings/resolve.ts';
import type { Operation } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import type { Report } from '../diagnostics.ts';

type Choice = { url: URL; upgraded?: boolean } | { problem: string; path?: string };

export const STAND_IN_ORIGIN = 'https://api.example.invalid';
const SET_BASE_URL = 'Set `baseUrl` (--base-url) to the address of the API.';
const NO_SERVERS: Json[] = [];

const writtenUrl = (server: Json) => (textOf(server) ?? textOf(objectOf(server).url) ?? '/').trim();

/** A text with the server's variables filled in, and the first that has no value. Such a one stays as written. */
function fillVariables(written: string, server: Json, settings: ResolvedSettings) {
  let unset: string | undefined;
  const text = written.replace(/\{([^{}]+)\}/g, (whole, name: string) => {
    const variable = objectOf(own(objectOf(objectOf(server).variables), name));
    const value = own(settings.serverVariables, name) ?? variable.default ?? listOf(variable.enum)[0];
    if (value === undefined || value === null) unset ??= name;
    return String(value ?? whole);
  });
  return { text, unset };
}

function readServer(server: Json, settings: ResolvedSettings): Choice {
  const written = writtenUrl(server);
  const { text, unset } = fillVariables(written, server, settings);
  if (unset)
    return {
      problem: `The server ${written} needs a value for {${unset}}. Set it in \`serverVariables\`, or set \`baseUrl\`.`,
    };
  const absolute = isBareHost(text) ? `https://${text}` : text.replace(/^\/\//, 'https://');
  if (isUrl(absolute) && URL.canParse(absolute)) return { url: new URL(absolute) };
  return {
    problem: `The server ${written} is not an absolute http or https URL. ${SET_BASE_URL}`,
    path: /^(\/[\w.~-]+)*/.exec(text)?.[0],
  };
}

/** The first usable server of a list, or its HTTPS twin. */
const chooseServer = oncePer((settings: ResolvedSettings) =>
  oncePer((servers: Json[]): Choice => {
    const choices = servers.map((server) => readServer(server, settings));
    const urls = choices.flatMap((choice) => ('url' in choice ? [choice.url] : []));
    const [first] = urls;
    if (!first) return choices[0] ?? { problem: `The document names no server. ${SET_BASE_URL}` };
    const twin = first.protocol === 'http:' && urls.find((url) => url.href === first.href.replace('http', 'https'));
    return twin ? { url: twin, upgraded: true } : { url: first };
  }),
);

function usableList(value: Json | undefined): Json[] | undefined {
  return Array.isArray(value) && value.length > 0 ? value : undefined;
}

type ChosenServer = { url: string; origin: string; query: [string, string][] } | { problem: string; standIn: string };

const withoutFinalSlash = (path: string) => path.replace(/(?<!\/)\/+$/, '');

/** The path that a server gives apart from any host, if it does. */
function basePathOf(server: Json, settings: ResolvedSettings): string | undefined {
  const mark = objectOf(server)[BASE_PATH_MARK];
  const { text, unset } = fillVariables(typeof mark === 'string' ? mark : writtenUrl(server), server, settings);
  const path = unset ? undefined : relativePath(text);
  return path === undefined ? undefined : withoutFinalSlash(parseUrl(path, STAND_IN_ORIGIN)?.pathname ?? '');
}

/** The path of any server, even one that is no valid URL. */
function pathOf(server: Json, settings: ResolvedSettings): string {
  const { text } = fillVariables(writtenUrl(server), server, settings);
  return withoutFinalSlash(/^(?:[^/]*\/\/)?[^/?#]*([^?#]*)/.exec(text)?.[1] ?? '');
}

/** `baseUrl` in place of a list of servers. When it has no path, it says what became of theirs. */
const rebase = oncePer((settings: ResolvedSettings) =>
  oncePer((servers: Json[]): { url: URL; kept?: string; dropped?: string } => {
    const url = new URL(settings.baseUrl as string);
    const [first] = servers;
    if (first === undefined || url.pathname !== '/' || settings.pathPrefix !== undefined) return { url };
    const isNamed = (server: Json) => {
      const choice = readServer(server, settings);
      return 'url' in choice && choice.url.href === url.href;
    };
    if (servers.some(isNamed)) return { url };
    const paths = settings.rules.keepBasePath ? servers.map((server) => basePathOf(server, settings)) : [];
    const kept = paths.find((path) => path !== undefined);
    if (kept) url.pathname = kept;
    return kept ? { url, kept } : { url, dropped: pathOf(first, settings) };
  }),
);

function ownServers({ operation }: Pick<OperationContext, 'operation'>): Json[] | undefined {
  return usableList(operation.source.servers) ?? usableList(operation.pathItem.servers);
}

const noSettings = once(() => resolveSettings({}));

const documented = oncePer((servers: Json[]) => {
  const choice = chooseServer(noSettings())(servers);
  // Settings may make an earlier server usable, so those count too.
  const usable = servers.findIndex((server) => 'url' in readServer(server, noSettings()));
  const unusable = usable < 0 ? servers : servers.slice(0, usable);
  const texts = unusable.map((server) => fillVariables(writtenUrl(server), server, noSettings()).text);
  return 'url' in choice ? [...texts, choice.url.href] : texts;
});

/** The URLs from which an operation's server is chosen, by the document alone. */
export function documentedServers(document: Document, operation: Operation): string[] {
  const general = documented(usableList(document.servers) ?? NO_SERVERS);
  const own = ownServers({ operation });
  if (!own) return general;
  return documented(own).every(isUrl) ? documented(own) : [...documented(own), ...general];
}

function rebased(context: OperationContext) {
  return rebase(context.settings)(ownServers(context) ?? usableList(context.document.servers) ?? NO_SERVERS);
}

/** Says at the start what `baseUrl` does to the servers' paths: a wrong guess makes every call a 404. */
export function reportBasePaths(contexts: OperationContext[], report: Report): void {
  if (!contexts[0]?.settings.baseUrl) return;
  for (const { url, kept, dropped } of new Set(contexts.filter(({ chosen }) => !chosen.baseUrl).map(rebased))) {
    if (kept) report('server-path-kept', `\`baseUrl\` has no path, so the document's ${kept} is kept.`, '/servers');
    if (!dropped) continue;
    const message = `\`baseUrl\` has no path, so requests go without the ${dropped} of the document's server. If the API needs it, write ${url.origin}${dropped}.`;
    report('server-path-dropped', message, '/servers');
  }
}

function choose(context: OperationContext): Choice {
  const { document, settings, chosen, report } = context;
  const general = chooseServer(settings)(usableList(document.servers) ?? NO_SERVERS);
  const ownList = ownServers(context);
  const choice = ownList ? chooseServer(settings)(ownList) : general;
  if (chosen.baseUrl) return { url: new URL(chosen.baseUrl) };
  if (settings.baseUrl) {
    if ('url' in choice && !('url' in general && general.url.host === choice.url.host)) {
      report(
        'server-overridden',
        `This operation has its own server, ${choice.url.origin}, which \`baseUrl\` overrides.`,
      );
    }
    return rebased(context);
  }
  const relative = textOf(objectOf(ownList?.[0]).url) ?? '';
  const isPath = /^\/[^/{\\]*(\/[^{]*)?$/.test(relative) && !relative.startsWith('//');
  if ('problem' in choice && 'url' in general && isPath) return { url: new URL(relative, general.url) };
  return choice;
}

export function serverOf(context: OperationContext): ChosenServer {
  const { settings, chosen, report } = context;
  const choice = choose(context);
  if ('problem' in choice) {
    report('no-server', choice.problem, '/servers');
    return { problem: choice.problem, standIn: STAND_IN_ORIGIN + (settings.pathPrefix ?? choice.path ?? '') };
  }
  const { url, upgraded } = choice;
  if (upgraded)
    report('https-preferred', `The first server is plain HTTP, so its HTTPS twin is used: ${url.origin}.`, '/servers');
  const path = (chosen.baseUrl ? undefined : settings.pathPrefix) ?? url.pathname;
  return {
    url: url.origin + withoutFinalSlash(path),
    origin: url.origin,
    query: url.search ? [...url.searchParams] : [],
  };
}
