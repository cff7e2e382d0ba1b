import type { Diagnostic } from '../document/document.ts';

const SEVERITIES = {
  'missing-reference': 'error',
  'mapping-failed': 'error',

  'no-operations': 'warning',
  'unsupported-operation': 'warning',
  'unmatched-setting': 'warning',
  'duplicate-name': 'warning',
  'invalid-parameter': 'warning',
  'undeclared-path-parameter': 'warning',
  'unused-path-parameter': 'warning',
  'input-dropped': 'warning',
  'undeclared-credential': 'warning',
  'gateway-exposes-credential': 'warning',
  'unusable-scheme': 'warning',
  'no-server': 'warning',
  'server-overridden': 'warning',
  'invalid-schema': 'warning',
  'unsafe-number': 'warning',
  'schema-loosened': 'warning',
  'unguarded-route': 'warning',
  'aws-query-protocol': 'warning',

  'name-shortened': 'info',
  'name-suffix-dropped': 'info',
  'path-respelled': 'info',
  'argument-renamed': 'info',
  'credential-hidden': 'info',
  'header-managed': 'info',
  'constant-parameter': 'info',
  'api-version-default': 'info',
  'multi-segment': 'info',
  'empty-body': 'info',
  'upload-as-json': 'info',
  'text-body': 'info',
  'accept-argument': 'info',
  'https-preferred': 'info',
  'schemes-merged': 'info',
  'schemes-unapplied': 'info',
  'suggest-fixed': 'info',
  'outbound-requests': 'info',
  'pattern-moved': 'info',
  'keyword-dropped': 'info',
  'enum-shortened': 'info',
  'one-of-relaxed': 'info',
  'read-only-removed': 'info',
  'no-output-schema': 'info',
} as const satisfies Record<string, Diagnostic['severity']>;

export type Code = keyof typeof SEVERITIES;

/** Records one finding; the pointer defaults to the place being mapped. */
export type Report = (code: Code, message: string, pointer?: string) => void;

export function reportInto(list: Diagnostic[], defaultPointer = '', operation?: string): Report {
  return (code, message, pointer = defaultPointer) => {
    list.push({ severity: SEVERITIES[code], code, message, pointer, ...(operation && { operation }) });
  };
}

/** One diagnostic for a finding that recurs word for word, so that a shared parameter is not reported 1,000 times. */
export function collapse(diagnostics: Iterable<Diagnostic>): Diagnostic[] {
  const groups = new Map<string, { first: Diagnostic; places: Set<string> }>();
  for (const diagnostic of diagnostics) {
    // Other warnings need a fix at each place; one setting mends every use of a credential.
    const isGeneral = diagnostic.severity === 'info' || diagnostic.code === 'undeclared-credential';
    const key = `${diagnostic.code} ${diagnostic.message} ${isGeneral ? '' : diagnostic.pointer}`;
    const group = groups.get(key) ?? { first: diagnostic, places: new Set() };
    groups.set(key, group);
    group.places.add(diagnostic.operation ?? diagnostic.pointer);
  }
  return Array.from(groups.values(), ({ first, places }) => {
    if (places.size === 1) return first;
    if (!first.operation) return { ...first, message: `${first.message} (${places.size} places)` };
    return { ...first, message: `${first.message} (${places.size} operations)`, operations: [...places] };
  });
}
