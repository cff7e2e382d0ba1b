export const CLIENT_NAMES = ['any', 'claude', 'codex', 'cursor', 'gemini', 'openai', 'vscode', 'windsurf'] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

export interface ClientProfile {
  label: string;
  /** The longest tool name that fits once the client has added its prefix for a server name of 12 characters. */
  maxNameLength?: number;
}

export const CLIENTS: Record<ClientName, ClientProfile> = {
  any: { label: 'Any client' },
  claude: { label: 'Claude', maxNameLength: 45 },
  codex: { label: 'Codex', maxNameLength: 45 },
  cursor: { label: 'Cursor', maxNameLength: 47 },
  gemini: { label: 'Gemini', maxNameLength: 46 },
  openai: { label: 'OpenAI API', maxNameLength: 64 },
  vscode: { label: 'VS Code', maxNameLength: 47 },
  windsurf: { label: 'Windsurf' },
};
