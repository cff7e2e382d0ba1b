export const FORM = 'application/x-www-form-urlencoded';

/** `Application/JSON; charset=utf-8` gives `application/json`. */
export function essence(mediaType: string): string {
  const end = mediaType.indexOf(';');
  return (end < 0 ? mediaType : mediaType.slice(0, end)).trim().toLowerCase();
}

export function isJsonType(mediaType: string): boolean {
  // The versioned form is AWS's `application/x-amz-json-1.1`.
  return /[/+]json$|\/x-(amz-)?json(-[\d.]+)?$/.test(essence(mediaType));
}

export function isXmlType(mediaType: string): boolean {
  return /[/+]xml$/.test(essence(mediaType));
}

export function isTextType(mediaType: string): boolean {
  return (
    isJsonType(mediaType) ||
    /^text\/|[/+](xml|yaml)$|\/(x-yaml|(x-)?ndjson|jsonl|json-seq|javascript|graphql|sql|jwt|x-www-form-urlencoded)$/.test(
      essence(mediaType),
    )
  );
}

/** Whether a framework may read this type into named fields. */
export function hasFieldsType(mediaType: string): boolean {
  const type = essence(mediaType);
  return (
    type !== 'image/svg+xml' &&
    /^multipart\/|json|[/+-](xml|yaml|toml|cbor|bson|msgpack|protobuf|graphql|urlencoded)$/.test(type)
  );
}
