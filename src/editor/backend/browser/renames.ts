import { withRenames } from '../../../rehearsal/edit-scenarios.ts';
import { renamesBetween } from '../../../rehearsal/renames.ts';
import type { Workflow } from '../../../workflow/document.ts';
import type { BrowserStorage, Entry } from './storage.ts';

/** The entry's scenarios with the names that `after` gives its steps, if it renames any. */
export async function renamedScenarios(
  storage: BrowserStorage,
  entry: Entry,
  after: Workflow,
): Promise<string | undefined> {
  const renames = renamesBetween(JSON.parse(await storage.textOf(entry)), after);
  return renames && withRenames((await storage.scenariosOf(entry)).text, renames);
}
