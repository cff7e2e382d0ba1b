// Ten things that a person asks of a project's tracker. Each makes the calls that a model would, and gives its answer.

import { type Json, type JsonObject, listOf, objectOf } from '../../lib/base/json.ts';

export interface Read {
  body: Json;
  /** The whole result, with its notes. */
  text: string;
}

/** Calls an operation by its operationId. Every one of them is given the repository. */
export type Call = (operation: string, args?: JsonObject) => Promise<Read>;

const itemsOf = ({ body }: Read) => listOf(body).map(objectOf);
const namesOf = (list: unknown, key: string) => listOf(list).map((each) => objectOf(each)[key]);

/** All pages of 50, which is the most that Gitea gives. */
async function allIssues(call: Call): Promise<JsonObject[]> {
  const issues: JsonObject[] = [];
  for (let page = 1; issues.length === (page - 1) * 50; page++) {
    issues.push(...itemsOf(await call('issueListIssues', { limit: 50, page })));
  }
  return issues;
}

/** No task passes `select` unless a note has offered it, and none can be answered by a part of what it lists. */
export const TASKS: Record<string, (call: Call) => Promise<unknown>> = {
  'List the 50 newest issues': async (call) =>
    itemsOf(await call('issueListIssues', { limit: 50 })).map((issue) => [
      issue.number,
      issue.title,
      issue.state,
      objectOf(issue.user).login,
      namesOf(issue.labels, 'name'),
    ]),

  'Who is assigned to each of 120 issues': async (call) =>
    (await allIssues(call)).map((issue) => [issue.number, namesOf(issue.assignees, 'login')]),

  'The trace id at the end of 50 issues': async (call) => {
    let read = await call('issueListIssues', { limit: 50 });
    const select = /name the fields that you need, as in select: "(.*?)"/.exec(read.text)?.[1];
    if (select) read = await call('issueListIssues', { limit: 50, select });
    return itemsOf(read).map(({ body }) => /Trace id: (\S+)$/.exec(String(body))?.[1]);
  },

  'The issues with the label bug': async (call) =>
    namesOf((await call('issueListIssues', { labels: 'bug', limit: 50 })).body, 'title'),

  'The issues of a milestone': async (call) => {
    const [milestone] = itemsOf(await call('issueGetMilestonesList', { name: '3.0' }));
    return namesOf((await call('issueListIssues', { milestones: String(milestone?.title) })).body, 'number');
  },

  'An issue and its discussion': async (call) => [
    objectOf((await call('issueGetIssue', { index: 7 })).body).body,
    itemsOf(await call('issueGetComments', { index: 7 })).map(({ user, body }) => [objectOf(user).login, body]),
  ],

  'The recent commits': async (call) =>
    itemsOf(await call('repoGetAllCommits')).map(({ sha, commit }) => [sha, objectOf(commit).message]),

  'Who can push': async (call) => namesOf((await call('repoListCollaborators')).body, 'login'),

  'The default branch and its last commit': async (call) => {
    const branch = String(objectOf((await call('repoGet')).body).default_branch);
    return objectOf(objectOf((await call('repoGetBranch', { branch })).body).commit).id;
  },

  'Open an issue with a label, then delete it': async (call) => {
    const label = itemsOf(await call('issueListLabels')).find(({ name }) => name === 'documentation');
    const body = { title: 'The manual has no index', labels: [label?.id ?? null] };
    const issue = objectOf((await call('issueCreateIssue', { body })).body);
    await call('issueDelete', { index: issue.number ?? null });
    return [issue.title, namesOf(issue.labels, 'name')];
  },
};
