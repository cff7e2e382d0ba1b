/**
 * Runs inside QuickJS before the script: given what the bridge offers, it defines the globals and returns
 * `start` and `settle`. Only strings and numbers cross between the two.
 */
export const PRELUDE = `(send, log, finish, mark) => {
  const { parse, stringify } = JSON;
  // A value that a call sends as it is, whatever the script has read.
  class Verbatim {
    constructor(json) { this.json = json; }
    // In text and in the script's result, a number that a double would change is a string of its digits.
    toString() { return this.json[0] === '"' ? parse(this.json) : this.json; }
    toJSON() { return String(Number(this.json)) === this.json ? Number(this.json) : this.toString(); }
  }
  function asNumber(digits) {
    if (!/^-?(0|[1-9][0-9]*)([.][0-9]+)?(e[-+]?[0-9]+)?$/i.test(digits)) throw new TypeError(digits + ' is not a number.');
    // Such a double may have been rounded, so it gets its digits back, or is refused, like any other.
    if (typeof digits === 'number' && !Number.isSafeInteger(digits)) return digits;
    return new Verbatim(String(digits));
  }
  const waiting = new Map();
  const show = (value) => {
    if (typeof value === 'string' || value instanceof Error) return String(value);
    try { return stringify(value, plain) ?? String(value); } catch { return String(value); }
  };
  const plain = (_, value) => {
    if (typeof value === 'bigint') return String(value);
    if (value instanceof Error) return { ...value, message: value.message };
    if (value instanceof Promise) throw new TypeError('A value is still a promise. Use await.');
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  };
  // JSON would turn these into null or drop them, and a write that loses its filter hits everything.
  function sendable(key, value) {
    const given = this[key];
    if (given instanceof Verbatim) return mark + given.json;
    if (typeof value === 'bigint') return mark + value;
    const isLost = typeof value === 'number' ? !Number.isFinite(value)
      : given instanceof Date ? value === null
      : value === undefined ? Array.isArray(this) : typeof value === 'function' || typeof value === 'symbol';
    if (!isLost) return plain(key, value);
    const place = Array.isArray(this) ? 'Item ' + key + ' of a list' : 'The argument or field "' + key + '"';
    const what = typeof value === 'function' ? 'a function' : String(given);
    throw new TypeError(place + ' is ' + what + ', which JSON cannot carry. Nothing was sent.');
  }
  const request = (method, args) => {
    // Made now, so that its stack holds the caller's line.
    const error = new Error();
    const id = send(method, stringify(args, method === 'call' ? sendable : plain));
    return new Promise((resolve, reject) => waiting.set(id, { resolve, reject, error }));
  };
  const toolNamed = (name) => new Proxy((args = {}) => request('call', [name, args, mark]), {
    get: (tool, key) => typeof key !== 'string' || key in tool || key === 'then' || key === 'toJSON'
      ? tool[key] : toolNamed(name + '.' + key),
  });
  const write = (...values) => log(values.map(show).join(' '));
  Object.assign(globalThis, {
    tools: new Proxy({}, {
      get: (_, name) => typeof name === 'string' && name !== 'then' && name !== 'toJSON' ? toolNamed(name) : undefined,
      ownKeys() { throw new TypeError('Tools cannot be listed. Use await search(query).'); },
    }),
    search: (...args) => request('search', args),
    describe: (name, select) => request('describe', [name, select]),
    asNumber,
    asString: (value) => new Verbatim(stringify(String(value))),
    console: { log: write, info: write, warn: write, error: write, debug: write },
  });
  return {
    start(main) {
      main().then((value) => stringify(value, plain)).then(
        (json) => finish('done', json ?? ''),
        (error) => finish('failed', show(error), String(error?.stack)),
      );
    },
    settle(id, json) {
      const { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      const reply = parse(json);
      if (reply.error) reject(Object.assign(error, reply.error));
      else resolve(reply.value);
    },
  };
}`;
