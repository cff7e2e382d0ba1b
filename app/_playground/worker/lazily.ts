type Method = (...args: never[]) => unknown;
type Later<F> = F extends (...args: infer Args) => infer Result ? (...args: Args) => Promise<Awaited<Result>> : never;

/** Some of a module's functions. The first call loads the module, so the first tool list does not wait for it. */
export function lazily<Module extends Record<Name, Method>, const Name extends string>(
  load: () => Promise<Module>,
  names: Name[],
) {
  const later =
    (name: Name) =>
    async (...args: never[]) =>
      (await load())[name](...args);
  return Object.fromEntries(names.map((name) => [name, later(name)])) as { [N in Name]: Later<Module[N]> };
}
