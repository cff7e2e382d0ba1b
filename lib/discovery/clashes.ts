import type { Catalog, Tool } from '../mapping/catalog.ts';
import { SettingsError } from '../settings/schema.ts';

/** Every tool by name. Throws when two sources share a namespace or a tool name. */
export function indexNames(catalogs: Catalog[]): ReadonlyMap<string, Tool> {
  if (catalogs.length === 1 && catalogs[0]) return catalogs[0].byName;
  const label = (catalog: Catalog) => `source ${catalogs.indexOf(catalog) + 1} (${catalog.title})`;
  const byName = new Map<string, Tool>();
  for (const catalog of catalogs) {
    const { namespace } = catalog.settings;
    const first = catalogs.find(({ settings }) => settings.namespace === namespace);
    if (namespace && first && first !== catalog) {
      refuse(`The namespace ${namespace} is used by both ${label(first)} and ${label(catalog)}. Change one of them.`);
    }
    for (const tool of catalog.tools) {
      const other = byName.get(tool.name);
      if (other) {
        const sides = [other, tool].map((side) => `${side.operation.key} of ${label(side.catalog)}`).join(' and ');
        refuse(`The tool name ${tool.name} is used by both ${sides}. Give each source a namespace of its own.`);
      }
      byName.set(tool.name, tool);
    }
  }
  return byName;
}

/** Only a listed tool clashes with a meta tool: an unlisted one of that name is reached through the meta tools. */
export function refuseMetaClash(listed: Tool[], metaNames: ReadonlySet<string>): void {
  const tool = listed.find(({ name }) => metaNames.has(name));
  if (!tool) return;
  refuse(
    `The tool name ${tool.name} is used by both ${tool.operation.key} of ${tool.catalog.title} and the server's own tool. Rename the operation or set a namespace.`,
  );
}

function refuse(message: string): never {
  throw new SettingsError([{ path: [], message }]);
}
