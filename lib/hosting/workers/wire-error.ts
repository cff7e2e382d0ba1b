const MAX_CAUSES = 4;
/** A message can quote a stranger's text, of any length. */
const MAX_MESSAGE_LENGTH = 10_000;

/** An error as plain data. Cloning one between processes would drop its name and code, which callers read. */
export interface WireError {
  fields: { name: string; message: string } & Record<string, string | number | boolean>;
  cause?: WireError;
}

export type Settled<T> = { value: T } | { error: WireError };

export function toWire(thrown: unknown, depth = 0): WireError {
  const error = thrown instanceof Error ? thrown : new Error(String(thrown));
  const plain = Object.entries(error).filter(([, value]) => ['string', 'number', 'boolean'].includes(typeof value));
  return {
    fields: { ...Object.fromEntries(plain), name: error.name, message: shortened(error.message) },
    cause: error.cause !== undefined && depth < MAX_CAUSES ? toWire(error.cause, depth + 1) : undefined,
  };
}

function shortened(message: string): string {
  const half = MAX_MESSAGE_LENGTH / 2;
  return message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, half)}...${message.slice(-half)}` : message;
}

export function fromWire({ fields, cause }: WireError): Error {
  return Object.assign(new Error(fields.message, cause && { cause: fromWire(cause) }), fields);
}

export function settle<T>(promise: Promise<T>): Promise<Settled<T>> {
  return promise.then(
    (value) => ({ value }),
    (error) => ({ error: toWire(error) }),
  );
}
