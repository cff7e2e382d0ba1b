/** Runs the tasks of each key one after another. */
export function oneAtATime(): <T>(key: string, task: () => Promise<T>) => Promise<T> {
  const last = new Map<string, Promise<unknown>>();
  return (key, task) => {
    const result = (last.get(key) ?? Promise.resolve()).then(task, task).finally(() => {
      if (last.get(key) === result) last.delete(key);
    });
    last.set(key, result);
    return result;
  };
}
