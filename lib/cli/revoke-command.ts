import { UsageError } from '../base/errors.ts';
import { counted } from '../base/wording.ts';
import { createLog } from '../network/log.ts';
import { revokeSubject } from '../server/sign-in-access.ts';
import { type Command, refuseExtra } from './command.ts';
import { print, printable } from './run-command.ts';

export const command: Command = {
  usage: 'SUBJECT',
  summary:
    "Ends a person's sign-ins to `serve --sign-in`, at once. SUBJECT is as in the log. It needs the server's TOOLWRIGHT_SIGN_IN_KEY and data folder.",
  flags: {},
  examples: ["'NAME#12@git.example.com'"],
  async run({ positionals: [subject, ...rest] }) {
    if (!subject) throw new UsageError("Give the SUBJECT, as the server's log has it.");
    refuseExtra(rest);
    const { count, directory } = await revokeSubject(subject, createLog());
    if (count === 0) {
      throw new Error(
        `${directory} has no sign-in of ${subject} under this key. Copy the whole "subject" from the server's log.`,
      );
    }
    print(
      printable(
        `Ended ${counted(count, 'sign-in')} of ${subject}. Whoever still has an account or a key can sign in again.`,
      ),
    );
    return 0;
  },
};
