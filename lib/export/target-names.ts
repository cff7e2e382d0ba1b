export const CLIENT_TARGETS = [
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'codex',
  'gemini',
  'windsurf',
] as const;
export type ClientTarget = (typeof CLIENT_TARGETS)[number];

export const TARGETS = ['bundle', 'mcpb', 'config', 'tools', ...CLIENT_TARGETS, 'oas2mcp', 'arion'] as const;
export type Target = (typeof TARGETS)[number];

export function isClientTarget(target: string): target is ClientTarget {
  return CLIENT_TARGETS.some((name) => name === target);
}

export function needsRuntime(target: Target): boolean {
  return target === 'bundle' || target === 'mcpb';
}
