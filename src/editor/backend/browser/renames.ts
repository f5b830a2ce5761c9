import { withRenames } from '../../../rehearsal/edit-scenarios.ts';
import { renamesBetween } from '../../../rehearsal/renames.ts';
import type { Workflow } from '../../../workflow/document.ts';
import type { BrowserStorage, IndexEntry } from './storage.ts';

/** Returns the entry's scenarios with the new step names, or undefined if `after` renames no step. */
export async function renamedScenarios(
  storage: BrowserStorage,
  entry: IndexEntry,
  after: Workflow,
): Promise<string | undefined> {
  const renames = renamesBetween(JSON.parse(await storage.textOf(entry)), after);
  return renames && withRenames((await storage.scenariosOf(entry)).text, renames);
}
