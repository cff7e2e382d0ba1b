/**
 * Runs inside QuickJS before the script: given what the bridge offers, it defines the globals and returns
 * `start` and `settle`. Only strings and numbers cross between the two.
 */
export const PRELUDE = `(send, log, finish, markDecimals, mark) => {
  const native = { parse: JSON.parse, stringify: JSON.stringify };
  // A number with more digits than a double: it computes as the nearest double, and is written with every digit.
  class Decimal extends Number {
    #digits;
    constructor(digits) { super(digits); this.#digits = digits; }
    toString(radix) { return radix === undefined ? this.#digits : super.toString(radix); }
    toJSON() { return mark + this.#digits; }
  }
  const marked = new RegExp('"' + mark + '([-+.0-9eE]+)"', 'g');
  function stringify(...args) {
    const text = native.stringify(...args);
    return text?.includes(mark) ? text.replace(marked, '$1') : text;
  }
  const parseMarked = (text, reviver) => native.parse(text, function (key, given) {
    const value = typeof given === 'string' && given.startsWith(mark) ? new Decimal(given.slice(mark.length)) : given;
    return typeof reviver === 'function' ? reviver.call(this, key, value) : value;
  });
  function parse(text, reviver) {
    const withMarks = markDecimals(String(text));
    return withMarks === undefined ? native.parse(text, reviver) : parseMarked(withMarks, reviver);
  }
  Object.assign(JSON, { parse, stringify });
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
    const isLost = typeof value === 'number' ? !Number.isFinite(value)
      : given instanceof Date ? value === null
      : value === undefined ? Array.isArray(this) : typeof value === 'function' || typeof value === 'symbol';
    if (typeof value === 'bigint') return mark + value;
    // With an exponent, a double that may have been rounded is not taken for an exact integer.
    if (!isLost && typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return mark + value.toExponential();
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
  const toolNamed = (name) => new Proxy((args = {}) => request('call', [name, args]), {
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
    console: { log: write, info: write, warn: write, error: write, debug: write },
  });
  return {
    start(main) {
      main().then((value) => stringify(value, plain)).then(
        (json) => finish('done', json ?? ''),
        (error) => finish('failed', show(error), String(error?.stack)),
      );
    },
    settle(id, json, hasMarks) {
      const { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      const reply = hasMarks ? parseMarked(json) : native.parse(json);
      if (reply.error) reject(Object.assign(error, reply.error));
      else resolve(reply.value);
    },
  };
}`;
