/** What to do about each diagnostic, and each DocumentError code, of loading. */
export const DOCUMENT_REMEDIES: Record<string, string> = {
  'duplicate-key': 'Merge the two entries, or remove one.',
  'yaml-tag': 'Remove the tag. To include another file, use $ref.',
  'missing-reference': 'Correct the reference, or load the document together with the file that it names.',
  'reference-to-main-file': "Put the main file's name before the #.",
  'several-documents': 'To use another document, open it with only the files that it needs.',
  'swagger-upgrade': 'Correct the parameter, or describe the API in OpenAPI 3.',
  'vendor-paths': 'Nothing needs changing.',
  'overlay-unmatched': 'Correct the target, which must fit the document as its author wrote it, or delete the action.',
  'overlay-included': 'Start again from the original document.',
  'overlay-stale-restriction': 'Point the target at what that part of the document is called now.',
  'overlay-too-costly': 'Narrow the targets, and share repeated parts as components.',
  'invalid-overlay': 'Correct the overlay at the line given.',
  syntax: 'Correct the text at the line and column given.',
  encoding: 'Save the file as UTF-8.',
  'not-openapi': 'Use a Swagger 2.0 or OpenAPI 3 document.',
  'unsupported-version': 'Convert the document to OpenAPI 3.',
  'bad-zip': 'Unpack the zip and open the folder.',
  unreadable: 'Check the path or the URL, and that you may read it.',
  'too-large': 'Split the document into several APIs.',
  'too-deep': 'Move the inner part behind a $ref.',
  'too-much-expansion': 'Share repeated parts as components.',
};

/** What to do when a document's URL answers with an error. `denied` is for a reader that can send a header. */
export function downloadRemedy(
  status: number,
  denied = 'It needs a credential: download the file and open that.',
): string {
  return status === 401 || status === 403 ? denied : 'Check the URL.';
}
