import { withRenames } from '../../../rehearsal/edit-scenarios.ts';
import { renamesBetween } from '../../../rehearsal/renames.ts';
import type { SaveRequest } from '../../../storage/workflows.ts';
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
