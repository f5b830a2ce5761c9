import type { Problem } from '../workflow/problem.ts';

export const EXIT = { done: 0, failed: 1, unusable: 2 } as const;

/** Text from a file or a server must not move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (hidden) => `\\u{${hidden.charCodeAt(0).toString(16)}}`);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function problemLine(file: string, { severity, code, message }: Problem): string {
  return printable(`${file}: ${severity} ${code}: ${message}`);
}

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
