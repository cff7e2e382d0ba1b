import { type Json, listOf, objectOf, own, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { isUrl } from '../../base/url.ts';
import { isBareHost } from '../../document/servers.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { OperationContext } from '../context.ts';

type Choice = { url: URL; upgraded?: boolean } | { problem: string; path?: string };

export const STAND_IN_ORIGIN = 'https://api.example.invalid';
const SET_BASE_URL = 'Set `baseUrl` (--base-url) to the address of the API.';
const NO_SERVERS: Json[] = [];

function readServer(server: Json, settings: ResolvedSettings): Choice {
  const written = (textOf(server) ?? textOf(objectOf(server).url) ?? '/').trim();
  let unset: string | undefined;
  const text = written.replace(/\{([^{}]+)\}/g, (_, name: string) => {
    const variable = objectOf(own(objectOf(objectOf(server).variables), name));
    const value = own(settings.serverVariables, name) ?? variable.default ?? listOf(variable.enum)[0];
    if (value === undefined || value === null) unset ??= name;
    return String(value);
  });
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

const baseUrlOf = oncePer(({ baseUrl }: ResolvedSettings): Choice => ({ url: new URL(baseUrl as string) }));

function choose({ document, settings, operation, chosen, report }: OperationContext): Choice {
  const general = chooseServer(settings)(usableList(document.servers) ?? NO_SERVERS);
  const ownList = usableList(operation.source.servers) ?? usableList(operation.pathItem.servers);
  const choice = ownList ? chooseServer(settings)(ownList) : general;
  if (chosen.baseUrl) return { url: new URL(chosen.baseUrl) };
  if (settings.baseUrl) {
    if ('url' in choice && !('url' in general && general.url.host === choice.url.host)) {
      report(
        'server-overridden',
        `This operation has its own server, ${choice.url.origin}, which \`baseUrl\` overrides.`,
      );
    }
    return baseUrlOf(settings);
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
    url: url.origin + path.replace(/(?<!\/)\/+$/, ''),
    origin: url.origin,
    query: url.search ? [...url.searchParams] : [],
  };
}
