/** What to do about each diagnostic, and each DocumentError code, of loading. */
export const DOCUMENT_REMEDIES: Record<string, string> = {
  'duplicate-key': 'Merge the two entries, or remove one.',
  'yaml-tag': 'Remove the tag. To include another file, use $ref.',
  'missing-reference': 'Correct the reference, or load the document together with the file that it names.',
  'reference-to-main-file': "Put the main file's name before the #.",
  'several-documents': 'To use another document, open it with only the files that it needs.',
  'swagger-upgrade': 'Correct the parameter, or describe the API in OpenAPI 3.',
  'vendor-paths': 'Nothing needs changing.',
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
