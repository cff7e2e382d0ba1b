import { messageOf } from '../base/errors.ts';

const EXAMPLES = 'such as inputSchema.properties.body, or keys(inputSchema.properties).';

/** How to get what a cut left out of a definition, for a model and for a script. */
export const DESCRIBE_ADVICE = {
  tool: `To see one part whole, call describe_tool again with \`select\`, a JMESPath ${EXAMPLES}`,
  script: `To see one part whole, call describe(name, select) with a JMESPath ${EXAMPLES}`,
};

/** The part of a definition that a JMESPath picks, or all of it without one. */
export async function partOf(definition: object, select: unknown): Promise<{ value: unknown } | { problem: string }> {
  if (typeof select !== 'string' || !select.trim()) return { value: definition };
  const { compileSelection } = await import('./jmespath.ts');
  try {
    return { value: compileSelection(select)(definition) };
  } catch (error) {
    return { problem: `select could not be applied. ${messageOf(error)}` };
  }
}
