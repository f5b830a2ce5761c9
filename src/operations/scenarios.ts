import { resolveInside, statsOf } from '../project/paths.ts';
import { readScenarioFile, type ScenarioFile, writeScenarioFile } from '../project/scenarios.ts';
import { assertSavable } from '../project/workflows/folder.ts';
import { openWorkflow } from '../project/workflows/open.ts';
import { withWorkflowsLock } from '../project/workflows/save.ts';
import { hintOf } from '../secrets/hint.ts';
import { findSecretsInJson } from '../secrets/json.ts';
import { UserError } from '../workflow/errors.ts';
import { isMarkedNotSecret } from '../workflow/secrets.ts';
import { knownSecrets } from './secrets.ts';

/** Replaces the scenario file of the workflow `file`, with text that can be read again. */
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
    refuseNewSecrets(root, file, scenarios);
    return writeScenarioFile(root, file, text, baseRevision);
  });
}

/** A value that is already in the file was put there by hand, and must not hold up other changes. */
function refuseNewSecrets(root: string, file: string, scenarios: unknown): void {
  const { path, text } = readScenarioFile(root, file);
  const secret = findSecretsInJson(scenarios, knownSecrets(root)).find(
    ({ value }) => !text.includes(value) && !isMarkedNotSecret(openWorkflow(root, file).workflow, value),
  );
  if (!secret) return;
  throw new UserError(
    'failed',
    `The scenario was not saved: "${hintOf(secret.value)}" in ${secret.path.slice(1).join('.')} looks like ${secret.kind}, and scenarios go into git. Use a made-up value with "example" in it. If it is no secret, write it into ${path} by hand.`,
  );
}
