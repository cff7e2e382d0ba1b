import type { HighlighterCore } from 'shiki/core';

export type Language = 'json' | 'yaml' | 'toml' | 'shell' | 'text';

const GRAMMARS = {
  json: () => import('shiki/langs/json.mjs'),
  yaml: () => import('shiki/langs/yaml.mjs'),
  toml: () => import('shiki/langs/toml.mjs'),
  shell: () => import('shiki/langs/shellscript.mjs'),
};

let loaded: Promise<HighlighterCore> | undefined;

/** Only a success is kept: the imports fail while the server is down. */
async function loadHighlighter(): Promise<HighlighterCore> {
  const [{ createCssVariablesTheme, createHighlighterCore }, { createJavaScriptRegexEngine }] = await Promise.all([
    import('shiki/core'),
    import('shiki/engine/javascript'),
  ]);
  loaded ??= createHighlighterCore({
    themes: [createCssVariablesTheme({ name: 'page', variablePrefix: '--code-' })],
    engine: createJavaScriptRegexEngine(),
  });
  return loaded;
}

/** The code, split into coloured spans. The page renders them as text, so the worker sends no HTML. */
export async function highlight(code: string, language: Exclude<Language, 'text'>) {
  const highlighter = await loadHighlighter();
  await highlighter.loadLanguage(GRAMMARS[language]());
  const tokens = highlighter
    .codeToTokensBase(code, { lang: language, theme: 'page', tokenizeMaxLineLength: 10_000 })
    .flat();
  const starts = tokens.filter((token, index) => token.color !== tokens[index - 1]?.color);
  if (starts.length === 0) return [{ offset: 0, text: code, color: undefined }];
  return starts.map(({ offset, color }, index) => ({
    offset,
    color,
    text: code.slice(index === 0 ? 0 : offset, starts[index + 1]?.offset),
  }));
}
