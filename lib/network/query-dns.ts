import { Resolver } from 'node:dns/promises';

const resolver = new Resolver({ timeout: 2000, tries: 2 });

/** For a stranger's names. The system's resolver takes one of a few threads, which a silent name server could hold. */
export async function queryDns(host: string): Promise<string[]> {
  const answers = await Promise.allSettled([resolver.resolve4(host), resolver.resolve6(host)]);
  if (answers[0].status === 'rejected' && answers[1].status === 'rejected') throw answers[0].reason;
  return answers.flatMap((answer) => (answer.status === 'fulfilled' ? answer.value : []));
}
