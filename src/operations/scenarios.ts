import { resolveInside, statsOf } from '../project/paths.ts';
import { readScenarioFile, type ScenarioFile, writeScenarioFile } from '../project/scenarios.ts';
import { assertSavable } from '../project/workflows/folder.ts';
import { openWorkflow } from '../project/workflows/open.ts';
import { withWorkflowsLock } from '../project/workflows/save.ts';
import { UserError } from '../workflow/errors.ts';
import { assertScenariosCanBeSaved, isMarkedNotSecret } from '../workflow/secrets.ts';
import { knownSecrets } from './secrets.ts';

/** Replaces the scenario file of the workflow `file`. It refuses text that is invalid or holds a secret. */
export async function saveScenarios(
  root: string,
  { file, text, baseRevision }: { file: string; text: string; baseRevision: string },
): Promise<ScenarioFile> {
  assertSavable(file);
  const { readScenarios } = await import('../rehearsal/read-scenarios.ts');
  const scenarios = readScenarios(text);
  return withWorkflowsLock(root, file, async () => {
    if (!statsOf(resolveInside(root, file))) {
      throw new UserError('conflict', `${file} was moved or deleted, so its scenarios were not saved. Open it again.`);
    }
    const saved = readScenarioFile(root, file);
    // A value that looks like a secret is allowed if the workflow marks it as not secret. So is one that the file
    // already has: it was put there by hand, and must not block other changes.
    const isHarmless = (value: string): boolean =>
      saved.text.includes(value) || isMarkedNotSecret(openWorkflow(root, file).workflow, value);
    const remedy = `If it is no secret, write it into ${saved.path} by hand.`;
    assertScenariosCanBeSaved(scenarios, { known: knownSecrets(root), isHarmless, remedy });
    return writeScenarioFile(root, file, text, baseRevision);
  });
}
