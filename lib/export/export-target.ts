import { chooseDisclosure } from '../discovery/disclosure.ts';
import { createSurface } from '../discovery/surface.ts';
import type { Document } from '../document/document.ts';
import { INCLUDED_MARK } from '../document/overlay/overlay.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { parseSettings, type Settings } from '../settings/schema.ts';
import { exportBundle, exportMcpb } from './bundle/bundle.ts';
import { exportClient } from './clients/export-client.ts';
import { exportConfig } from './config.ts';
import { exportArion } from './gateways/arion.ts';
import { exportOas2mcp } from './gateways/oas2mcp.ts';
import { withoutOverlaySecrets } from './overlays/without-secrets.ts';
import { jsonText } from './quoting.ts';
import { Removed } from './secrets/in-document.ts';
import { refuseFixedSecrets, unfilledValues, withholdSecrets } from './secrets/withhold.ts';
import {
  ExportError,
  type Exported,
  type ExportOptions,
  type ExportSource,
  isClientTarget,
  needsRuntime,
  type Target,
} from './targets.ts';

/** The same input gives the same bytes in every runtime. Throws ExportError or SettingsError. */
export function exportTarget(target: Target, document: Document, chosen: Settings, options: ExportOptions): Exported {
  const given = { document, settings: parseSettings(chosen), notes: [] };
  // A client's file that points at an endpoint holds neither, and must name the credentials as the endpoint does.
  const onlyPoints = isClientTarget(target) && options.connection?.kind === 'endpoint';
  const holdsSettings = isClientTarget(target)
    ? options.connection?.kind === 'serve'
    : target === 'config' || needsRuntime(target);
  if (holdsSettings) refuseFixedSecrets(document, given.settings);
  const found = new Removed();
  const shared = onlyPoints ? given : withholdSecrets(document, given.settings, found);
  const overlaid = options.overlaid && {
    ...options.overlaid,
    overlays: options.overlaid.overlays.map((overlay) => withoutOverlaySecrets(overlay, found)),
  };
  if (overlaid && isClientTarget(target) && options.connection?.kind === 'serve' && !options.connection.overlayPaths) {
    throw new ExportError(
      'This command would serve the document without its overlays. Use a bundle, or name their files with `toolwright export --overlay`.',
    );
  }
  if (options.lock && options.connection?.kind === 'serve') {
    throw new ExportError('This command would serve the document without its lock. Use a bundle or an endpoint.');
  }
  // An earlier export's mark names places that this one may withhold.
  const { [INCLUDED_MARK]: _, ...unmarked } = shared.document;
  // Parsing also puts the keys in the schema's order, whichever way they were entered.
  const settings = parseSettings(shared.settings);
  // An extension has no `.env` to read.
  const templates = target === 'mcpb' ? undefined : options.templates;
  const source = {
    catalog: createCatalog(unmarked, settings, undefined, options.lock),
    settings,
    templates,
    overlaid,
    locked: options.locked,
  };
  const exported = build(target, source, options);
  const empty = source.catalog.tools.length > 0 ? [] : ['No operation is selected, so there are no tools.'];
  const unfilled = holdsSettings ? unfilledValues(settings) : [];
  return { ...exported, warnings: [...empty, ...shared.notes, ...unfilled, ...exported.warnings] };
}

function build(target: Target, source: ExportSource, options: ExportOptions): Exported {
  switch (target) {
    case 'bundle':
      return exportBundle(source, required(options, 'runtime'));
    case 'mcpb':
      return exportMcpb(source, required(options, 'runtime'));
    case 'config':
      return exportConfig(source, options);
    case 'tools':
      return exportTools(source);
    case 'oas2mcp':
      return exportOas2mcp(source);
    case 'arion':
      return exportArion(source, options.arionWebsiteFields ?? false);
    default:
      return exportClient(target, source, required(options, 'connection'), options.otherSources);
  }
}

function required<Key extends keyof ExportOptions>(options: ExportOptions, key: Key) {
  const value = options[key];
  if (!value) throw new ExportError(`This target needs the \`${key}\` option.`);
  return value;
}

function exportTools({ catalog }: ExportSource): Exported {
  const isListed = chooseDisclosure(catalog).mode === 'all';
  return {
    files: [{ path: 'tools.json', content: jsonText({ tools: createSurface([catalog], {}).list() }) }],
    steps: [
      `This is the answer to \`tools/list\`, unpaged.${isListed ? '' : ' To list every tool, set `disclosure: all`.'}`,
    ],
    warnings: [],
  };
}
