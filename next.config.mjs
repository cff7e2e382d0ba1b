/** @type {import('next').NextConfig} */
export default {
  poweredByHeader: false,
  // `npm test` checks the types of all source but the tests; doing it again here would only slow every start from source.
  typescript: { ignoreBuildErrors: true },
  // Next would otherwise copy served pages into .next/, which is inside the installed package.
  experimental: { isrFlushToDisk: false },
};
