const CREDENTIAL_NAME = new RegExp(
  [
    '^(x)?(proxy)?authorization$',
    '^(x)?(auth|token|bearer|jwt|cookie|password|passwd|secret)$',
    '(api|access|secret|subscription|private|app|application|functions)key$',
    '(api|access|auth|oauth|bearer|refresh|private|security|session)token$',
    '(api|client|app|consumer)secret$',
  ].join('|'),
);

/** Whether a header, parameter or field name is one that APIs use for credentials. */
export function looksLikeCredential(name: string): boolean {
  return CREDENTIAL_NAME.test(name.toLowerCase().replace(/[^a-z0-9]/g, ''));
}
