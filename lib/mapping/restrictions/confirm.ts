// Which tools the `confirm` setting covers.

import { textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { nameWords } from '../../base/text.ts';
import type { Tool } from '../catalog.ts';
import { responsesOf } from '../operations.ts';
import { overridesOf } from '../vendors/extensions.ts';

/** From the one that asks least to the one that asks most. */
export const CONFIRM_LEVELS = ['none', 'destructive', 'writes'] as const;

const ADDS = /^(create[sd]?|adds?)$/;
/** Stems. An API "creates" a deletion, a job, a payment or a key to the account just as it does a comment. */
const DOES_MORE = new RegExp(
  `^(${[
    'delet|remov|destr|purg|eras|wip|drop|clear|truncat|reset|revo[kc]|cancel|terminat|disabl|deactivat|archiv|ban$|block',
    'replac|overwrit|updat|upsert|modif|edit|merg|restor|revert|rollback|mov|migrat|import|publish',
    'deploy|exec|run|job|task|action|command|batch|bulk',
    'transfer|refund|pay|charg|order|purchas|subscri|seat',
    'key|token|secret|credential|password|invit|collaborator|member|permission|grant|role|rule|polic|admin|hook|webhook',
  ].join('|')})`,
);

/**
 * MCP counts a write as destructive unless it is known only to add. Some frameworks answer every POST with 201, so
 * without the document's explicit hint the status and the words must agree.
 */
const onlyAdds = oncePer(({ operation, catalog: { document, settings } }: Tool): boolean => {
  const { method, rawName, path, source, classifiedBy } = operation;
  const { readOnlyHint, destructiveHint } = overridesOf(operation).annotations ?? {};
  // The hints of an operation that `writes` overrules describe a read.
  const isOverruled = classifiedBy === 'setting' && readOnlyHint !== false;
  if (destructiveHint || method === 'DELETE') return false;
  if (destructiveHint === false && settings.rules.vendorExtensions && !isOverruled && !readOnlyHint) return true;
  const statuses = responsesOf(document, operation).map(({ status }) => status);
  if (method !== 'POST' || statuses.join() !== '201') return false;
  const words = nameWords(`${rawName} ${textOf(source.summary) ?? ''}`);
  return words.some((word) => ADDS.test(word)) && ![...words, ...nameWords(path)].some((word) => DOES_MORE.test(word));
});

/** Whether a person has to approve each request of this tool. */
export function needsConfirmation(tool: Tool): boolean {
  const { confirm } = tool.catalog.settings;
  if (confirm === 'none' || tool.operation.safe) return false;
  return confirm === 'writes' || !onlyAdds(tool);
}
