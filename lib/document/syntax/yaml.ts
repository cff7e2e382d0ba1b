import { EVENT_ID, type Event, getScalarValue, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { errorAt } from '../document.ts';
import { MAX_DEPTH, MAX_TOLERANT_LENGTH, TOO_DEEP } from '../limits.ts';
import type { Source, ValueBuilder } from './value-builder.ts';

/** js-yaml is several times faster; `yaml` accepts more of what people write, and explains faults better. */
export async function readYaml(source: Source, builder: ValueBuilder): Promise<void> {
  let events: Event[];
  try {
    events = parseEvents(source.body, { maxDepth: MAX_DEPTH + 2 });
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const offset = error.mark?.position ?? 0;
    if (error.reason.includes('maxDepth')) throw errorAt(source.positionOf(offset), 'too-deep', TOO_DEEP);
    const { readTolerantYaml, yamlError } = await import('./tolerant-yaml.ts');
    if (source.body.length > MAX_TOLERANT_LENGTH) throw yamlError(source, offset, `Invalid YAML: ${error.reason}.`);
    return readTolerantYaml(source, builder);
  }
  replay(events, source.body, builder);
}

function replay(events: Event[], body: string, builder: ValueBuilder): void {
  let depth = 0;
  let offset = 0;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      // A document ends with the same event as a collection.
      if (depth > 0) builder.close();
      depth = Math.max(0, depth - 1);
      continue;
    }
    const anchor = event.anchorStart < 0 ? undefined : body.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      builder.alias(anchor ?? '', event.anchorStart - 1);
      continue;
    }
    if (event.tagStart >= 0) builder.tag(body.slice(event.tagStart, event.tagEnd), event.tagStart);
    if (event.type === EVENT_ID.SCALAR) {
      const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
      // An empty scalar has no place of its own.
      if (event.valueStart >= 0) offset = event.valueStart - (quoted ? 1 : 0);
      builder.scalar(getScalarValue(body, event), event.style === SCALAR_STYLE.PLAIN, offset, anchor);
    } else {
      depth++;
      builder.open(event.type === EVENT_ID.MAPPING ? 'map' : 'list', event.start, anchor);
    }
  }
}
