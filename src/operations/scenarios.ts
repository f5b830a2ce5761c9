import { resolveInside, statsOf } from '../project/paths.ts';
import { type ScenarioFile, writeScenarioFile } from '../project/scenarios.ts';
import { assertSavable } from '../project/workflows/folder.ts';
import { withWorkflowsLock } from '../project/workflows/save.ts';
import { UserError } from '../workflow/errors.ts';

/** Replaces the scenario file of the workflow `file`, with text that can be read again. */
export async function saveScenarios(
  root: string,
  { file, text, baseRevision }: { file: string; text: string; baseRevision: string },
): Promise<ScenarioFile> {
  assertSavable(file);
  const { readScenarios } = await import('../rehearsal/scenario-file.ts');
  readScenarios(text);
  return withWorkflowsLock(root, file, async () => {
    if (statsOf(resolveInside(root, file))) return writeScenarioFile(root, file, text, baseRevision);
    throw new UserError('conflict', `${file} was moved or deleted, so its scenarios were not saved. Open it again.`);
  });
}
