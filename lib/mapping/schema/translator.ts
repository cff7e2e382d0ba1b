import type { Document } from '../../document/document.ts';
import type { Json } from '../../document/json.ts';
import { oncePer } from '../../document/once.ts';
import { keysOf } from '../../document/pointer.ts';
import { buildUnit, createDefinitions, type Definitions, type Unit } from './definitions.ts';
import { translateSchema, translateTarget } from './translate.ts';
import type { Translation, TranslationOptions } from './translation.ts';

export interface Translator extends Definitions {
  /** Translates the schema that belongs to a place in the document, once per place. */
  translate(source: () => Json | undefined, pointer: string, variant?: string): Unit;
}

function createTranslator(document: Document, options: TranslationOptions): Translator {
  const definitions = createDefinitions();
  const units = new Map<string, Unit>();
  const translation: Translation = {
    document,
    options,
    definitions,
    schema: (scope, source, pointer) => translateSchema(translation, scope, source, pointer),
    reference(scope, pointer, form) {
      const label = pointer.slice(pointer.lastIndexOf('/'));
      const $ref = definitions.define(form === 'own' ? `own ${pointer}` : pointer, keysOf(label)[0] ?? '', (inner) =>
        translateTarget(translation, inner, pointer, form),
      );
      scope.uses.push($ref);
      return { $ref };
    },
  };
  return {
    ...definitions,
    translate(source, pointer, variant = '') {
      const key = pointer + variant;
      const unit = units.get(key) ?? buildUnit((scope) => translation.schema(scope, source(), pointer));
      units.set(key, unit);
      return unit;
    },
  };
}

const translators = oncePer((_: Document) => new Map<string, Translator>());

/** Catalogs of one Document share a translator, so changing a setting translates nothing again. */
export function translatorFor(document: Document, options: TranslationOptions): Translator {
  const known = translators(document);
  const key = `${options.direction} ${options.polish} ${options.hide}`;
  const translator = known.get(key) ?? createTranslator(document, options);
  known.set(key, translator);
  return translator;
}
