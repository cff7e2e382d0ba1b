/** Brings in what other tabs have stored. Where the browser blocks storage, zustand gives a store no `persist`. */
export async function reread(store: { persist?: { rehydrate(): Promise<void> | void } }): Promise<void> {
  await store.persist?.rehydrate();
}
