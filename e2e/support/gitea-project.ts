// Fills a Gitea with a project that has been in use: people, labels, milestones, issues, comments and files.

export const ISSUES = 120;

const ROLES = ['maintainer', 'reviewer', 'tester-linux', 'tester-windows', 'translator'];
const LABELS = {
  bug: 'Something does not work as documented',
  enhancement: 'A new feature, or a better way to do an old one',
  documentation: 'The manual is wrong or has a gap',
  performance: 'It works, but takes too long or too much memory',
  'needs-info': 'Waiting for an answer from the reporter',
  'good-first-issue': 'Small, and well described',
};
const PARTS = [
  'CSV import',
  'search index',
  'login form',
  'webhook queue',
  'PDF export',
  'settings page',
  'backup job',
  'image cache',
  'audit log',
  'calendar sync',
  'rate limiter',
];
const FAULTS = [
  'hangs on an empty file',
  'loses accents after an upgrade',
  'ignores the time zone',
  'is slow with 10,000 rows',
  'fails behind a proxy',
  'shows stale data',
  'leaks file handles',
  'retries forever',
  'needs a dry run',
  'crashes on restart',
  'has no example in the manual',
  'drops the last record',
  'logs a misleading warning',
];

function issueBody(number: number, part: string, fault: string): string {
  const sections = [
    `Since version 2.${number % 9}.${number % 4} the ${part} ${fault}. It happens about one time in ${2 + (number % 7)}, on two different machines, and going back to the previous release makes it stop.`,
    `### Steps to reproduce\n\n1. Start the server with the default configuration.\n2. Open the ${part} and run it on a project of ${number * 37} records.\n3. Wait until the progress bar stops, then reload the page.`,
    `### Expected\n\nThe ${part} finishes, or says what went wrong and leaves the data as it was.`,
    `### Log\n\n\`\`\`\nWARN worker ${number % 5}: job ${number * 7919} took ${number * 113} ms\nERROR context deadline exceeded\n    at runJob (queue.go:${100 + number})\n    at worker (pool.go:58)\n\`\`\``,
  ];
  return `${sections.slice(0, 1 + (number % 4)).join('\n\n')}\n\nTrace id: t-${number * 104_729}`;
}

/** Gives the repository's place, and a function that calls Gitea directly, to learn the true answers. */
export async function fillGitea({ origin, user, token }: { origin: string; user: string; token: string }) {
  async function api(path: string, body?: object, { method = body ? 'POST' : 'GET', as = user } = {}): Promise<any> {
    const headers = { authorization: `token ${token}`, 'content-type': 'application/json', sudo: as };
    const response = await fetch(`${origin}/api/v1${path}`, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${response.status} ${await response.text()}`);
    return response.status === 204 ? undefined : response.json();
  }
  const at = { owner: user, repo: 'planner' };
  const repo = `/repos/${at.owner}/${at.repo}`;
  await api('/user/repos', { name: at.repo, description: 'A shared planner', auto_init: true, default_branch: 'main' });
  for (const username of ROLES) {
    const account = { username, email: `${username}@example.com`, password: crypto.randomUUID() };
    await api('/admin/users', { ...account, must_change_password: false });
    await api(`${repo}/collaborators/${username}`, { permission: 'write' }, { method: 'PUT' });
  }
  const labels: number[] = [];
  for (const [name, description] of Object.entries(LABELS)) {
    labels.push((await api(`${repo}/labels`, { name, description, color: `#${labels.length}0a0c0` })).id);
  }
  const milestones: number[] = [];
  for (const title of ['2.9', '3.0']) {
    milestones.push((await api(`${repo}/milestones`, { title, description: `What must be in release ${title}` })).id);
  }
  const pick = <T>(list: T[], index: number) => list[index % list.length] as T;
  for (let number = 1; number <= ISSUES; number++) {
    const [part, fault] = [pick(PARTS, number), pick(FAULTS, number)];
    const issue = {
      title: `The ${part} ${fault}`,
      body: issueBody(number, part, fault),
      labels: [pick(labels, number), pick(labels, number * 5 + 1)].slice(0, pick([1, 2, 1, 0, 1], number)),
      assignees: number % 3 === 0 ? [pick(ROLES, number + 1)] : [],
      milestone: number % 4 === 0 ? pick(milestones, number / 4) : 0,
    };
    await api(`${repo}/issues`, issue, { as: pick(ROLES, number) });
  }
  for (let count = 1; count <= 12; count++) {
    const body = `I can reproduce this on build ${4000 + count}, but only with more than ${count * 50} records.`;
    await api(`${repo}/issues/7/comments`, { body }, { as: pick(ROLES, count) });
  }
  for (const part of PARTS.flatMap((name) => [name, `${name} tests`])) {
    const content = Buffer.from(`# The ${part}\n\n${issueBody(3, part, 'is described here')}\n`).toString('base64');
    await api(`${repo}/contents/docs/${part.replaceAll(' ', '-')}.md`, { content, message: `Describe the ${part}` });
  }
  return { at, repo, api };
}
