/** The module and all it imports as one script; see scripts/bundle-import.ts. */
declare module '*?bundle' {
  const text: string;
  export default text;
}
