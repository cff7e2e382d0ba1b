/** Each limit with the variable that changes it and its default. */
export const LIMITS = {
  documentMb: ['TOOLWRIGHT_MAX_DOCUMENT_MB', 64],
  requestMb: ['TOOLWRIGHT_MAX_REQUEST_MB', 48],
  responseMb: ['TOOLWRIGHT_MAX_RESPONSE_MB', 32],
  storageMb: ['TOOLWRIGHT_MAX_STORAGE_MB', 2048],
  signInMb: ['TOOLWRIGHT_MAX_SIGN_IN_MB', 16],
  transferMb: ['TOOLWRIGHT_MAX_TRANSFER_MB', 512],
  callsPerMinute: ['TOOLWRIGHT_MAX_CALLS_PER_MINUTE', 6000],
  personCallsPerMinute: ['TOOLWRIGHT_MAX_PERSON_CALLS_PER_MINUTE', 2000],
  signInRequestsPerMinute: ['TOOLWRIGHT_MAX_SIGN_IN_REQUESTS_PER_MINUTE', 600],
  callsAtOnce: ['TOOLWRIGHT_MAX_CALLS_AT_ONCE', 64],
  clientRequestsAtOnce: ['TOOLWRIGHT_MAX_CLIENT_REQUESTS_AT_ONCE', 256],
  creationsPerHour: ['TOOLWRIGHT_MAX_CREATIONS_PER_HOUR', 300],
  replacementsPerMinute: ['TOOLWRIGHT_MAX_REPLACEMENTS_PER_MINUTE', 120],
  idleDays: ['TOOLWRIGHT_MAX_IDLE_DAYS', 7],
  workSeconds: ['TOOLWRIGHT_MAX_WORK_SECONDS', 20],
  workerMb: ['TOOLWRIGHT_MAX_WORKER_MB', 1024],
  privateWorkers: ['TOOLWRIGHT_MAX_PRIVATE_WORKERS', 6],
} as const;

export type LimitName = keyof typeof LIMITS;
export type Limits = Record<LimitName, number>;

export function readLimits(env: Record<string, string | undefined>): Limits {
  const entries = Object.entries(LIMITS).map(([name, [variable, standard]]) => {
    const value = env[variable] ? Number(env[variable]) : standard;
    const divisible = /(Mb|Days|Seconds)$/.test(name);
    if (!(value > 0 && value <= 1e9 && (divisible || Number.isInteger(value)))) {
      const expected = divisible ? 'a number' : 'a whole number';
      throw new Error(`${variable} is "${env[variable]}". Set it to ${expected} above 0, such as ${standard}.`);
    }
    return [name, value];
  });
  return Object.fromEntries(entries);
}

/** Such as `64 MB (TOOLWRIGHT_MAX_DOCUMENT_MB)`, so that a refusal tells an operator what to change. */
export function limitText(limits: Limits, name: LimitName, unit: string): string {
  return `${limits[name]} ${unit} (${LIMITS[name][0]})`;
}
