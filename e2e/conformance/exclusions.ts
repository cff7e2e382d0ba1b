/** Scenarios that do not apply, each with its reason. Any other, a new one too, must pass. */
export const EXCLUDED_SCENARIOS: [RegExp, string][] = [
  [/^(resources-|sep-2164-resource)/, 'We offer no resources.'],
  [/^(prompts-|completion-)/, 'We offer no prompts, and so nothing to complete.'],
  [/^(logging-|tools-call-with-logging)/, 'We do not declare the logging capability.'],
  [/^(tasks-|sep-2640-skills)/, 'Extensions that we do not declare.'],
  [/^(tools-call-(sampling|elicitation)|elicitation-|input-required-)/, 'A tool never asks the client for anything.'],
  [/^server-(session-lifecycle|sse-polling)$/, 'We keep no sessions, and so no stream to resume.'],
  [/^tools-call-with-progress$/, 'Progress is optional, and one HTTP exchange has none to report.'],
  [/^tools-call-mixed-content$/, 'It wants an image and a resource in one result, and an HTTP response has one body.'],
  [/^json-schema-2020-12$/, 'It wants `allOf` and `if` at the root of an input schema, which model APIs refuse.'],
  [/^http-custom-header-server-validation$/, 'It needs a tool with `x-mcp-header`, which mapping drops.'],
];

/** Single checks inside scenarios that do apply. */
export const EXCLUDED_CHECKS: Record<string, string> = {
  'server-sse-multiple-streams-session': 'A warning that there is no session. The scenario runs under 2026-07-28.',
  'sep-2575-server-rejects-undeclared-capability': 'No tool needs a capability of the client.',
  'sep-2575-missing-capability-http-400': 'No tool needs a capability of the client.',
  'sep-2575-server-sends-tools-list-changed-on-subscription':
    'It changes the list by calling a tool. Ours changes on a reload, which serve-reload.test.ts covers.',
  'sep-2549-prompts-list-caching-hints': 'We offer no prompts.',
  'sep-2549-resources-list-caching-hints': 'We offer no resources.',
  'sep-2549-resources-templates-list-caching-hints': 'We offer no resources.',
};
