/** A Comparison for people, worst first. No text of a document can start a line in it or drive a terminal. */
import { groupBy } from '../base/group-by.ts';
import { counted, firstLines, oneLine, someOf } from '../base/wording.ts';
import type { ApiVersion, Change, Comparison, Marks, ToolChange } from './comparison.ts';
import { marksOf, worstFirst } from './marks.ts';

/** Without `all`, how many entries of a section are shown: of one that needs a decision, and of any other. */
const [MANY, FEW] = [40, 10];
const MAX_CHANGES = 6;
const SIGNS = { added: '+', removed: '-', changed: '~' };

export function hasChanges({ tools, leftOut, staleSettings, widerAccess }: Comparison): boolean {
  return [tools, leftOut, staleSettings, widerAccess].some((list) => list.length > 0);
}

const number = (value: number) => value.toLocaleString('en');

/** `3 tools added, 1 removed, 2 changed; 4 widen access, 2 break callers; 1 setting no longer applies.` */
export function comparisonSummary(comparison: Comparison): string {
  const { tools, leftOut, staleSettings, widerAccess } = comparison;
  if (!hasChanges(comparison)) return 'Nothing changes for the tools.';
  const howMany = (test: (tool: ToolChange) => boolean) => tools.filter(test).length;
  const statuses = Object.keys(SIGNS)
    .map((status) => ({ status, count: howMany((tool) => tool.status === status) }))
    .filter(({ count }) => count > 0)
    .map(({ status, count }, at) => `${at === 0 ? counted(count, 'tool') : number(count)} ${status}`);
  const clause = (count: number, one: string, many: string) =>
    count > 0 ? [`${number(count)} ${count === 1 ? one : many}`] : [];
  const clauses = [
    statuses.length > 0 ? statuses : ['No tool changed'],
    [
      ...clause(
        howMany(({ widens }) => widens),
        'widens access',
        'widen access',
      ),
      ...clause(
        howMany(({ breaks }) => breaks),
        'breaks callers',
        'break callers',
      ),
    ],
    clause(widerAccess.length, 'change to the whole API widens access', 'changes to the whole API widen access'),
    clause(staleSettings.length, 'setting no longer applies', 'settings no longer apply'),
    clause(leftOut.length, 'new operation is left out', 'new operations are left out'),
  ];
  return `${clauses.flatMap((parts) => parts.join(', ') || []).join('; ')}.`;
}

function marked({ message, widens, breaks }: Marks & { message: string }): string {
  const marks = [...(widens ? ['widens'] : []), ...(breaks ? ['breaks'] : [])];
  return marks.length > 0 ? `${message} [${marks.join(', ')}]` : message;
}

function fromTo(before: string | undefined, after: string | undefined): string {
  return before !== undefined && after !== undefined && before !== after
    ? `${before} -> ${after}`
    : (after ?? before ?? '');
}

function tokens(before?: { tokens?: number }, after?: { tokens?: number }): string[] {
  const text = fromTo(before?.tokens?.toLocaleString('en'), after?.tokens?.toLocaleString('en'));
  return text ? [`${text} tokens`] : [];
}

function toolLines({ status, name, before, after, changes, near }: ToolChange, most: number, more: string): string[] {
  const head = [`${SIGNS[status]} ${name}`, oneLine((after ?? before)?.key ?? ''), ...tokens(before, after)].join('  ');
  // The sign says that a tool came or went, but not that its operation was or is only left out.
  const lines =
    status === 'changed'
      ? changes.toSorted((a, b) => Number(isWording(a)) - Number(isWording(b))).map(marked)
      : changes.flatMap((change) => ((change.before ?? change.after) ? change.message : []));
  if (near)
    lines.push(`${status === 'added' ? 'may replace' : 'may have become'} ${oneLine(`${near.name} (${near.key})`)}`);
  return [head, ...firstLines(lines, most, more).map((line) => `    ${line}`)];
}

const isWording = ({ kind, breaks, argument }: Change) =>
  kind === 'description' || (kind === 'details' && !breaks && !argument);

/** A tool is in the first section that fits it. */
const SECTIONS: [heading: string, most: number, fits: (tool: ToolChange) => boolean][] = [
  ['Changed tools that widen access', MANY, ({ status, widens }) => status === 'changed' && widens],
  ['Changed tools that break callers', MANY, ({ status, breaks }) => status === 'changed' && breaks],
  ['Removed tools', MANY, ({ status }) => status === 'removed'],
  ['New tools that write', MANY, ({ status, after }) => status === 'added' && !after?.safe],
  ['New tools that read', FEW, ({ status }) => status === 'added'],
  ['Other changed tools', FEW, ({ changes }) => !changes.every(isWording)],
  ['Tools with only new wording', FEW, () => true],
];

/** The sections that are not empty, worst first, each with how many of its tools are worth showing at first. */
export function toolSections(tools: ToolChange[]): { heading: string; most: number; tools: ToolChange[] }[] {
  const bySection = groupBy(tools, (tool) => SECTIONS.findIndex(([, , fits]) => fits(tool)));
  return SECTIONS.map(([heading, most], at) => ({ heading, most, tools: bySection.get(at) ?? [] })).filter(
    ({ tools }) => tools.length > 0,
  );
}

/** From this many tools on, a change of server or credentials that they share is told once. */
const MIN_SHARING = 3;

/** A new server, as `/v2` for `/v1`, would fill the first section with one line and push the rest out of sight. */
function takeShared(tools: ToolChange[], total: number): { shared: string[]; rest: ToolChange[] } {
  const all = tools.flatMap(({ name, changes }) =>
    changes.flatMap((change) => (change.kind === 'server' || change.kind === 'security' ? { name, change } : [])),
  );
  const groups = [...groupBy(all, ({ change }) => marked(change))].filter(([, group]) => group.length >= MIN_SHARING);
  const told = new Set(groups.flatMap(([, group]) => group.map(({ change }) => change)));
  const kept = total - tools.filter(({ status }) => status === 'added').length;
  const everyTool = `all ${counted(kept, 'tool')}${kept < total ? ' that are not new' : ''}`;
  const shared = groups.map(([line, group]) => {
    const names = group.length === kept ? everyTool : someOf(group.map(({ name }) => name));
    return { line, names, ...marksOf(group.map(({ change }) => change)) };
  });
  const rest = tools.flatMap((tool) => {
    const changes = tool.changes.filter((change) => !told.has(change));
    return changes.length > 0 ? { ...tool, ...marksOf(changes), changes } : [];
  });
  return {
    shared: worstFirst(shared, ({ line }) => line).map(({ line, names }) => `${line}\n      for ${names}`),
    rest: worstFirst(rest, ({ name }) => name),
  };
}

/** `more` ends the line that counts what is not shown, and may say how to see it. */
export function comparisonText(comparison: Comparison, { all = false, more = '' } = {}): string {
  const { before, after, tools, leftOut, staleSettings, widerAccess } = comparison;
  const section = (heading: string, most: number, entries: string[]) =>
    entries.length === 0
      ? []
      : [[`${heading} (${number(entries.length)})`, ...firstLines(entries, all ? Infinity : most, more)].join('\n  ')];
  const { shared, rest } = all ? { shared: [], rest: tools } : takeShared(tools, after.tools);
  const ofTools = toolSections(rest).flatMap(({ heading, most, tools }) =>
    section(
      heading,
      most,
      tools.map((tool) => toolLines(tool, all ? Infinity : MAX_CHANGES, more).join('\n  ')),
    ),
  );
  const label = ({ title, version }: ApiVersion) => oneLine(`${title} ${version}`);
  const sizes = [
    `${fromTo(number(before.tools), number(after.tools))} tool${after.tools === 1 ? '' : 's'}`,
    ...tokens(before, after),
  ];
  return [
    [fromTo(label(before), label(after)), sizes.join(', '), comparisonSummary(comparison)].join('\n'),
    ...section(
      'Settings that no longer apply',
      MANY,
      staleSettings.map(({ message, widens }) => marked({ message, widens, breaks: false })),
    ),
    ...section('Wider access', MANY, widerAccess),
    ...section('Changes that several tools share', MANY, shared),
    ...ofTools,
    ...section(
      'New operations that are left out',
      FEW,
      leftOut.map(({ name, key, reason }) => [name, key, reason].map((text) => oneLine(text)).join('  ')),
    ),
  ].join('\n\n');
}
