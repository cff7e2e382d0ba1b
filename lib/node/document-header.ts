import { isUrl } from '../base/url.ts';
import { DOCUMENT_HEADER, isPlaceholder, sourceVariable } from '../call/credential-names.ts';
import type { SourceConfig } from '../settings/config.ts';
import { isHeaderName } from '../settings/reserved-headers.ts';

/** The variable that holds a header for this source's URL, if it is set. */
function variableOf(config: SourceConfig): string | undefined {
  const variable = sourceVariable(DOCUMENT_HEADER, config);
  return isUrl(config.document) && !isPlaceholder(process.env[variable]) ? variable : undefined;
}

/** What to do when the document's URL answers 401 or 403. */
export function documentHeaderAdvice(config: SourceConfig): string {
  const variable = sourceVariable(DOCUMENT_HEADER, config);
  if (variableOf(config))
    return `The header in ${variable} was sent. It may be wrong, expired or not allowed to read this.`;
  return `Set ${variable} to the header that it needs, such as "Authorization: Bearer TOKEN". \`auth\`, \`headers\` and the API's credentials apply to calls only.`;
}

export function documentHeaders(config: SourceConfig): Record<string, string> | undefined {
  const variable = variableOf(config);
  if (!variable) return undefined;
  const [, name = '', value = ''] = /^([^:]*):(.*)$/.exec(process.env[variable]?.trim() ?? '') ?? [];
  if (!isHeaderName(name)) throw new Error(`${variable} must be one header, such as "Authorization: Bearer TOKEN".`);
  return { [name.toLowerCase()]: value.trim() };
}

/** Clashes between sources show only once they are loaded, and by then both hosts would have had the header. */
export function refuseSharedDocumentHeader(configs: SourceConfig[], advice = 'Give them distinct namespaces.'): void {
  const origins = new Map<string, string>();
  for (const config of configs) {
    const variable = variableOf(config);
    if (!variable || !URL.canParse(config.document)) continue;
    const { origin } = new URL(config.document);
    const first = origins.get(variable) ?? origin;
    if (first !== origin) {
      throw new Error(`${variable} would go to both ${first} and ${origin}. ${advice}`);
    }
    origins.set(variable, origin);
  }
}
