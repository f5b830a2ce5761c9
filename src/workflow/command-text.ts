// What Runsheet reads from the text of a shell command.
import type { Command } from './kinds/kind.ts';

/** The name in `$NAME` or `${NAME}`. */
export const ENV_USE = /(?<=\$\{?)\w+/g;

export const envNamesIn = (command: string): string[] => command.match(ENV_USE) ?? [];

const PIPE = /(?<!\|)\|(?!\|)/;

/** Programs that may close a pipe before the program that feeds it has finished. */
const EARLY_READERS = [
  /^(?:head|read)\b/,
  /^(?:[ef]?grep|rg)\b.*\s(?:-[a-zA-Z]*[qml]|--(?:quiet|silent|max-count))/,
  /^sed\b.*[\d/;{ ]q\b/,
  /^awk\b.*\bexit\b/,
];

const MAX_TESTED_CHARACTERS = 200;

/** The name of a program such as `head` that the command pipes into, if there is one. */
export function earlyReaderIn(command: string): string | undefined {
  const stagesAfterPipe = command.split(PIPE).slice(1);
  for (const stage of stagesAfterPipe) {
    // A leading `&` is the rest of the operator `|&`.
    const programAndArguments = stage.replace(/^&?\s*/, '');
    // The program's name and options come first, so a very long stage is cut to keep the patterns quick.
    const start = programAndArguments.slice(0, MAX_TESTED_CHARACTERS);
    if (EARLY_READERS.some((pattern) => pattern.test(start))) return start.match(/^\w+/)?.[0];
  }
  return undefined;
}

const hasPipe = (command: string): boolean => PIPE.test(command);

/** The parts of a command whose status it tests, with `if`, `while` or `&&`. */
function conditionsIn(command: string): string[] {
  return command.split(/[;\n]/).flatMap((statement) => {
    const isCondition = /^\s*(?:if|elif|while|until)\s/.test(statement);
    if (isCondition) return statement;
    // In `a && b && c`, the status of each part but the last is tested.
    return statement.split('&&').slice(0, -1);
  });
}

/** Whether a failure in any stage of a pipe fails the command. Otherwise only the last stage counts. */
export function checksPipes({ command, required }: Command, shell: 'bash' | 'other'): boolean {
  if (!hasPipe(command)) return false;
  // A required command must never pass by mistake.
  if (required) return true;
  // When a reader such as `head` closes a pipe early, the program that feeds it looks as if it failed. In bash,
  // Runsheet can ignore that false failure, except inside a condition. In other shells it never can.
  const partsAtRisk = shell === 'bash' ? conditionsIn(command) : [command];
  const mayFailFalsely = partsAtRisk.some((part) => earlyReaderIn(part) !== undefined);
  return !mayFailFalsely;
}

/** A semicolon counts as the end of a line. */
export const hasSeveralLines = (command: string): boolean => /[;\n]/.test(command.trim());

const RUNNER = /^(?:npx|(?:npm|pnpm|yarn|bun|uv|poetry)(?: run| exec)?|python3? -m|make|cargo|go|dotnet|mvn) /;
const CHECK = /^(?:tests?|lint|check|typecheck|vet|clippy|tsc|eslint|vitest|jest|pytest|mypy|(?:ruff|biome) check)$/;
/** A closing `2>&1`, `| tail`, or both. */
const OUTPUT_HANDLING = /(?: 2>&1)?(?: \| tail[\w -]*)?$/;
const FLAG_OR_CURRENT_FOLDER = / (?:--?[\w=-]*|\.|\.\/\.\.\.)(?= |$)/g;

/** Whether the command only calls well-known test runners and linters, which are safe to run again. */
export function isPlainlyACheck(command: string): boolean {
  const parts = command.split(/&&|[;\n]/).map((part) => part.trim());
  return parts.filter(Boolean).every((part) => {
    const withoutFlags = part.replace(OUTPUT_HANDLING, '').replace(FLAG_OR_CURRENT_FOLDER, '');
    // A bare `test` is the shell's own command, which often checks a precondition, so it does not count as a check.
    return withoutFlags !== 'test' && CHECK.test(withoutFlags.replace(RUNNER, ''));
  });
}
