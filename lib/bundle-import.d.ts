/** The module and all it imports as one script (scripts/bundle-import.ts), or in `server.mjs` the URL of that file. */
declare module '*?bundle' {
  const script: string | URL;
  export default script;
}
