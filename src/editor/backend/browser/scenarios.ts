import { withRenames } from '../../../rehearsal/edit-scenarios.ts';
import { readScenarios } from '../../../rehearsal/read-scenarios.ts';
import { renamesBetween } from '../../../rehearsal/renames.ts';
import type { SaveRequest } from '../../../storage/workflows.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { assertScenariosCanBeSaved, isMarkedNotSecret } from '../../../workflow/secrets.ts';
import type { BrowserStorage, IndexEntry } from './storage.ts';

/** Returns the entry's scenarios with the new names, or undefined if the save renames nothing. */
export async function renamedScenarios(
  storage: BrowserStorage,
  entry: IndexEntry,
  { workflow, renamedVariables }: SaveRequest,
): Promise<string | undefined> {
  const renames = renamesBetween(JSON.parse(await storage.textOf(entry)), workflow, renamedVariables);
  return renames && withRenames((await storage.scenariosOf(entry)).text, renames);
}

/** Throws if a scenario file's new text has a secret that its saved text does not have. */
export function assertNoNewSecrets(text: string, savedText: string, workflow: Workflow): void {
  assertScenariosCanBeSaved(readScenarios(text), {
    isHarmless: (value) => savedText.includes(value) || isMarkedNotSecret(workflow, value),
    remedy: 'If it is no secret, download the scenarios and write it into their file by hand.',
  });
}
