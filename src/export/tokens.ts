/** What Claude Code keeps of a skill when it compacts a conversation. */
export const KEPT_TOKENS = 5000;

/** Roughly: four ASCII characters make a token, and any other character makes one alone. */
export function estimateTokens(text: string): number {
  const ascii = text.replace(/[\u0080-\uffff]+/g, '').length;
  return Math.ceil(ascii / 4) + text.length - ascii;
}
