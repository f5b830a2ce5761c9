/** Decodes a part of a URL. Text that is not validly encoded, such as `100%`, is returned as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
