import type { Document } from '../../document/document.ts';
import type { Json } from '../../document/json.ts';
import type { Schema } from '../catalog.ts';
import type { AnnotationStyle } from './annotations.ts';
import type { Definitions, Scope } from './definitions.ts';

export interface TranslationOptions extends AnnotationStyle {
  /** Properties with this flag are removed. */
  hide?: 'readOnly' | 'writeOnly';
}

/** What the passes share, and how each reaches the others without importing them. */
export interface Translation {
  document: Document;
  options: TranslationOptions;
  definitions: Definitions;
  schema(scope: Scope, source: Json | undefined, pointer: string): Schema;
  /** A `$ref` to the schema at a pointer: `whole`, or its `own` fields without the union of its subtypes. */
  reference(scope: Scope, pointer: string, form: 'whole' | 'own'): Schema;
}
