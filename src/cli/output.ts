import type { ReadResult } from '../import/index.ts';
import { UserError } from '../workflow/errors.ts';
import { printable } from '../workflow/printable.ts';
import type { Problem } from '../workflow/problem.ts';

export const EXIT = { done: 0, failed: 1, unusable: 2 } as const;

export { printable };

/** Prints a failure and returns its exit code. An unexpected error is thrown again, so that its stack is shown. */
export function reportFailure(error: unknown): number {
  if (error instanceof UserError) {
    console.error(printable(error.message));
    return error.kind === 'failed' || error.kind === 'conflict' ? EXIT.failed : EXIT.unusable;
  }
  if (!(error instanceof Error && 'syscall' in error)) throw error;
  console.error(printable(`The system refused: ${error.message}. Check that path and its permissions.`));
  return EXIT.unusable;
}

/** Prints a file's text. Control characters are made harmless for a terminal, but a pipe gets the exact text. */
export function printFileText(text: string): void {
  process.stdout.write(process.stdout.isTTY ? printable(text) : text);
}

export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

export function problemLine(file: string, { severity, code, message }: Problem): string {
  return printable(`${file}: ${severity} ${code}: ${message}`);
}

/** After one of these repairs, a workflow may not mean what its author intended. */
const DOUBTFUL = /^(?:\w+_GUESSED|NUMBER_ROUNDED|KEY_REPEATED|VALUE_SET_ASIDE|SWITCH_ADDED|NODE_ID_CHANGED)$/;

/** Converting an older file is routine, so only its guesses are reported. In a current file, any repair means damage. */
export function reportRepairs(file: string, { repairs, migrated }: ReadResult): void {
  for (const { code, message } of repairs) {
    if (!migrated || DOUBTFUL.test(code)) console.error(printable(`${file}: repaired: ${message}`));
  }
}

const PROGRESS_MS = 1000;

/** Yields each file, and shows progress in a terminal once a second. It prints whole lines, which mix well with results. */
export function* withProgress(files: string[]): Generator<string> {
  let shownAt = Date.now();
  for (const [done, file] of files.entries()) {
    if (process.stderr.isTTY && Date.now() - shownAt >= PROGRESS_MS) {
      console.error(`${done} of ${files.length} files done…`);
      shownAt = Date.now();
    }
    yield file;
  }
}

export function example(...lines: string[]): string {
  return `\nExample:\n${lines.map((line) => `  ${line}`).join('\n')}`;
}
