/** Small texts by key, which outlive a process and are shared by all that open the same store. */
export interface RecordStore {
  /** Undefined when there is none, or it has expired. */
  get(key: string): Promise<string | undefined>;
  /** All or nothing, and on disk when it returns. `expiresAt` is in milliseconds since 1970. */
  set(key: string, value: string, expiresAt?: number): Promise<void>;
  delete(key: string): Promise<void>;
  /** Runs `work` while no other process or call holds this key. A holder that was killed loses it within seconds. */
  withLock<T>(key: string, work: () => Promise<T>): Promise<T>;
}
