// What the adapters share when they read an event.

/** A field of an event's JSON, which may have any shape. */
export const fieldOf = (value: unknown, name: string): unknown => (value as Record<string, unknown> | null)?.[name];

export const endsInQuestion = (message: string | null | undefined): boolean =>
  /[?？][\s*_"')]*$/.test(message?.slice(-200) ?? '');

const isTextPart = (part: unknown): boolean => fieldOf(part, 'type') === 'text';

/** The text in the content of an MCP result. */
export const textOfParts = (parts: unknown[]): string =>
  parts
    .filter(isTextPart)
    .map((part) => fieldOf(part, 'text'))
    .join('\n');

/** An MCP result that is all text counts as that text. */
export const outputOfParts = (parts: unknown[]): unknown => (parts.every(isTextPart) ? textOfParts(parts) : parts);
