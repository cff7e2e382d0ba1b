import { ALWAYS_GRANTED_BYTES, createTransferBudget } from '../call/transfer-budget.ts';
import type { Transport } from '../call/transport.ts';

const RESPONSE_BUDGET_BYTES = 32 * 1024 * 1024;

/** Makes large responses take turns. One that has to wait is left unread, which holds back its sender. */
export function withBudget(transport: Transport, maxBytes = RESPONSE_BUDGET_BYTES): Transport {
  const newLease = createTransferBudget(maxBytes);
  return async (request, context) => {
    const lease = newLease();
    let size = 0;
    const onBytes = (count: number) => {
      context.onBytes?.(count);
      size += count;
      const room = lease.add(count);
      if (room) context.onWait?.(room);
      return room;
    };
    try {
      const { operation, signal, maxBytes } = context;
      return await transport(request, { operation, signal, maxBytes, onBytes });
    } finally {
      // The body is parsed and cut in what is left of this turn of the event loop.
      if (size > ALWAYS_GRANTED_BYTES) setImmediate(lease.release);
      else lease.release();
    }
  };
}
