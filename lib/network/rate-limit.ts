const MAX_KEYS = 50_000;
/** A replica draws this share of a limit at a time, so that few calls wait for the database. */
const DRAW_SHARE = 0.02;

interface Allowance {
  /** Drawn and not yet used. */
  left: number;
  /** Drawn by all replicas in this window, as far as this one knows. */
  drawn: number;
  endsAt: number;
  drawing?: Promise<void>;
}

/** Adds to a counter that replicas share, and gives its sum and the end of its window. */
export type Count = (key: string, amount: number, windowMs: number) => Promise<{ used: number; endsAt: number }>;

/** Each key's allowance in its current window, which starts with `granted`. */
function createWindows(windowMs: number, granted: number): (key: string) => Allowance {
  const allowances = new Map<string, Allowance>();
  return (key) => {
    const known = allowances.get(key);
    if (known && (known.drawing || known.endsAt > Date.now())) return known;
    // Keys stay in the order of their windows, so the one that makes room is the nearest to a new allowance anyway.
    allowances.delete(key);
    if (allowances.size >= MAX_KEYS) allowances.delete(allowances.keys().next().value as string);
    const fresh = { left: granted, drawn: granted, endsAt: Date.now() + windowMs };
    allowances.set(key, fresh);
    return fresh;
  };
}

function secondsLeft({ endsAt }: Allowance): number {
  return Math.max(1, Math.ceil((endsAt - Date.now()) / 1000));
}

/** Its function takes one of `limit` per window, and gives 0, or the seconds until there is one again. */
export function createRateLimit(limit: number, windowMs: number): (key: string) => number {
  const current = createWindows(windowMs, limit);
  return (key) => {
    const allowance = current(key);
    if (allowance.left === 0) return secondsLeft(allowance);
    allowance.left--;
    return 0;
  };
}

/** The same for replicas, which draw on one counter, so that together they never pass the limit. */
export function createSharedRateLimit(limit: number, windowMs: number, count: Count): (key: string) => Promise<number> {
  const current = createWindows(windowMs, 0);
  const block = Math.ceil(limit * DRAW_SHARE);

  async function draw(key: string, allowance: Allowance): Promise<void> {
    // A full disk takes no count but still serves endpoints: this replica then counts alone.
    const { used, endsAt } = await count(key, block, windowMs).catch(() => ({
      used: allowance.drawn + block,
      endsAt: allowance.endsAt,
    }));
    const left = Math.max(0, Math.min(block, limit - (used - block)));
    Object.assign(allowance, { left, drawn: used, endsAt, drawing: undefined });
  }

  return async (key) => {
    const allowance = current(key);
    while (allowance.left === 0) {
      if (allowance.drawn >= limit) return secondsLeft(allowance);
      allowance.drawing ??= draw(key, allowance);
      await allowance.drawing;
    }
    allowance.left--;
    return 0;
  };
}
