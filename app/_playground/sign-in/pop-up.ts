/** The window in which a person signs in, and how its last page hands the provider's answer to the tab that opened it. */

/** A channel, since the window has no `opener`: with one, the provider's page could send this tab elsewhere. */
const CHANNEL = 'toolwright-sign-in';
const POLL_MS = 300;
/** A window also counts as closed from the moment that it comes back to our page, which has yet to load. */
const CLOSED_POLLS = 5;

type Message = { answer: string } | { taken: string };

/**
 * Each provider has its own, so that one cannot send the person on to another and be given that one's code
 * (RFC 9700 section 4.4.2.2).
 */
export function redirectUriFor(tokenUrl: string): string {
  return `${location.origin}/signed-in/${new URL(tokenUrl).host.replace(/[^a-z\d.-]/g, '_')}`;
}

/** Call it within the click, or the browser blocks it. Undefined when it does so anyway. */
export function openPopUp(): Window | undefined {
  const popUp = window.open('about:blank', '_blank', 'popup,width=560,height=720');
  if (popUp) popUp.opener = null;
  return popUp ?? undefined;
}

interface Waiting {
  isAnswer(address: URL): boolean;
  /** The wait goes on, since a provider that isolates its pages makes an open window look closed. */
  onClosed(): void;
  signal: AbortSignal;
}

/** The address that the window comes back to. */
export function answerOf(popUp: Window, { isAnswer, onClosed, signal }: Waiting): Promise<URL> {
  const channel = new BroadcastChannel(CHANNEL);
  let closedPolls = 0;
  const poll = setInterval(() => {
    if (popUp.closed && document.hasFocus() && ++closedPolls === CLOSED_POLLS) onClosed();
  }, POLL_MS);
  return new Promise<URL>((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener('abort', () => reject(signal.reason));
    channel.onmessage = ({ data }: MessageEvent<Message>) => {
      if (!('answer' in data) || !isAnswer(new URL(data.answer))) return;
      channel.postMessage({ taken: data.answer } satisfies Message);
      resolve(new URL(data.answer));
    };
  }).finally(() => {
    clearInterval(poll);
    channel.close();
  });
}

/** The window's side. Returns a callback that stops listening. */
export function handOver(answer: string, onTaken: () => void): () => void {
  const channel = new BroadcastChannel(CHANNEL);
  channel.onmessage = ({ data }: MessageEvent<Message>) => 'taken' in data && data.taken === answer && onTaken();
  channel.postMessage({ answer } satisfies Message);
  return () => channel.close();
}
