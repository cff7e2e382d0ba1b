/** How long a person has to answer. */
export const ANSWER_SECONDS = 300;
/** The SDK's client gives up on a 2026-07-28 call after this many questions, and would not say what a script had done. */
export const MAX_ROUNDS = 10;

const ASK_FIRST = 'Ask the user before you call it again.';

/** What the model is told for each way in which a request can fail to be approved. */
export const NOT_APPROVED = {
  declined: 'The user declined this request. Do not repeat it, or do the same in another way, unless they ask you to.',
  cancelled: `This request needs the user's approval, and the client gave no answer: the question was dismissed, or nobody was there to ask. ${ASK_FIRST}`,
  unanswered: `This request needs the user's approval, and no answer reached this server in time (${ANSWER_SECONDS / 60} minutes at most). ${ASK_FIRST}`,
  disconnected: `This request needs the user's approval, and the call or its connection ended before an answer came. ${ASK_FIRST}`,
  reloaded:
    "The server's tools were reloaded while the user was being asked, so the answer no longer counts. Call again to ask anew.",
  too_many: `This request needs the user's approval, and one call can ask at most ${MAX_ROUNDS} times. Do the rest in another call.`,
  busy: "This request needs the user's approval, and the server has too many questions open. Try again in a few minutes.",
  unsupported:
    "This request needs the user's approval (the server's `confirm` setting), and this client cannot ask for it: it does not support MCP elicitation. Tell the user to make the change themselves, or to use a client that does.",
};

/** How a confirmation ended. */
export type Verdict = 'approved' | keyof typeof NOT_APPROVED;

/** The key of the last verdict in a result's `_meta`. */
export const CONFIRMATION_KEY = 'toolwright/confirmation';
