import { createInterface } from 'node:readline/promises';
import type { ExportResult } from '../export/index.ts';
import { hasShellHooks } from '../export/settings.ts';
import type { FileChange } from '../project/exports/changes.ts';
import {
  type ExportDecision,
  type ExportPlan,
  type ExportRequest,
  exportToProject,
  placeExport,
} from '../project/exports/write.ts';
import { EXIT, printable } from './output.ts';

const DONE = { create: 'created', update: 'updated', remove: 'removed', keep: 'unchanged' };
const FOUND = { create: 'missing', update: 'out of date', remove: 'stale', keep: 'up to date' };
const MAX_DIFF_LINES = 200;

function diffLines({ path, action, diff }: FileChange): string[] {
  const header = [`--- ${path}`, `+++ ${action === 'remove' ? '/dev/null' : path}`];
  return [...header, ...diff.replace(/\n$/, '').split('\n')];
}

/** Conflicts first, as they hold what could be lost. A file that only comes or goes is named on stdout. */
function showDiffs(changes: FileChange[]): void {
  const conflicts = changes.filter(({ conflict }) => conflict);
  const updates = changes.filter(({ action, conflict }) => action === 'update' && !conflict);
  const lines = [...conflicts, ...updates].flatMap(diffLines);
  if (lines.length > 0) console.error(printable(lines.slice(0, MAX_DIFF_LINES).join('\n')));
  if (lines.length > MAX_DIFF_LINES) {
    console.error(`${lines.length - MAX_DIFF_LINES} more lines of the diff are left out. The editor shows all of it.`);
  }
}

async function confirmsOverwriting(conflicts: FileChange[]): Promise<boolean> {
  if (conflicts.length === 0 || !process.stdin.isTTY || !process.stderr.isTTY) return false;
  for (const { path, conflict } of conflicts) console.error(printable(`${path}: ${conflict}.`));
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question('Make these changes anyway? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(?:es)?$/i.test(answer.trim());
}

const isCurrent = ({ changes }: ExportPlan): boolean => changes.every(({ action }) => action === 'keep');

/** CI has nobody's trust, yet the export of an author who trusted the shell hooks is not out of date. */
async function currentWithTrust(root: string, request: ExportRequest): Promise<ExportPlan | undefined> {
  if (request.trustShellHooks || !hasShellHooks(request.workflow)) return undefined;
  const plan = await exportToProject(root, { ...request, trustShellHooks: true }, () => 'skip');
  return isCurrent(plan) ? plan : undefined;
}

/** Shows the diff on stderr, then writes, or with `check` only compares. Gives the exit code. */
export async function writeOrCheck(
  root: string,
  request: ExportRequest,
  compiled: ExportResult,
  { check, force }: { check?: boolean; force?: boolean },
): Promise<number> {
  async function decide({ changes }: ExportPlan): Promise<ExportDecision> {
    showDiffs(changes);
    if (check) return 'skip';
    return force || (await confirmsOverwriting(changes.filter(({ conflict }) => conflict))) ? 'force' : 'write';
  }
  const trustedPlan = check ? await currentWithTrust(root, request) : undefined;
  const plan = trustedPlan ?? (await placeExport(root, request, compiled, decide));
  for (const { path, action } of plan.changes) console.log(`${(check ? FOUND : DONE)[action]} ${path}`);
  if (!check || isCurrent(plan)) return EXIT.done;
  console.error(printable(`The export of ${request.source} is out of date. Run this command without --check.`));
  return EXIT.failed;
}
