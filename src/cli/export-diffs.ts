// Shows what an export will change, and asks before it overwrites what Runsheet did not write.
import { hiderOfSecretsIn } from '../operations/secrets.ts';
import type { FileChange } from '../project/exports/changes.ts';
import { printable } from './output.ts';

const MAX_DIFF_LINES = 200;

function diffLines({ path, action, diff }: FileChange): string[] {
  const header = [`--- ${path}`, `+++ ${action === 'remove' ? '/dev/null' : path}`];
  return [...header, ...diff.replace(/\n$/, '').split('\n')];
}

/** Conflicts come first, because they show what could be lost. Other new or removed files get no diff. */
export function showDiffs(root: string, changes: FileChange[]): void {
  const conflicts = changes.filter(({ conflict }) => conflict);
  const updates = changes.filter(({ action, conflict }) => action === 'update' && !conflict);
  const lines = [...conflicts, ...updates].flatMap(diffLines);
  if (lines.length === 0) return;
  // A hand edit may hold a secret, and this output often ends up in a CI log. Secrets are searched for without each
  // line's first character, which is the diff's `+`, `-` or space.
  const hideSecrets = hiderOfSecretsIn(root, lines.map((line) => line.slice(1)).join('\n'));
  console.error(printable(hideSecrets(lines.slice(0, MAX_DIFF_LINES).join('\n'))));
  if (lines.length > MAX_DIFF_LINES) {
    console.error(`${lines.length - MAX_DIFF_LINES} more lines of the diff are left out. The editor shows all of it.`);
  }
}

async function confirmsOverwriting(conflicts: FileChange[]): Promise<boolean> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  if (conflicts.length === 0 || !canAsk) return false;
  for (const { path, conflict } of conflicts) console.error(printable(`${path}: ${conflict}.`));
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // The question is rejected when the user cancels it, such as with Ctrl+D. That counts as no.
  const answer = await terminal.question('Make these changes anyway? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

/**
 * Shows the changes, and returns 'force' if conflicts may be overwritten: with `--force`, or if the user agrees in a
 * terminal. With 'write', a conflict makes the export fail.
 */
export async function decideOnConflicts(
  root: string,
  changes: FileChange[],
  force?: boolean,
): Promise<'force' | 'write'> {
  showDiffs(root, changes);
  if (force) return 'force';
  const conflicts = changes.filter(({ conflict }) => conflict);
  return (await confirmsOverwriting(conflicts)) ? 'force' : 'write';
}
