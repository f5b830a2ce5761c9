/** Text from a file or a server must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`);
}
