/** Sentences in which backticks mark code. All of it is rendered as text. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one string never move
      <code key={index} className="text-[0.92em]">
        {part}
      </code>
    ),
  );
}
