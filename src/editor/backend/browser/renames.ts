import { renamesBetween } from '../../../rehearsal/renames.ts';
import { withRenames } from '../../../rehearsal/scenario-file.ts';
import type { Workflow } from '../../../workflow/document.ts';
import type { Entry, Shelf } from './shelf.ts';

/** The entry's scenarios with the names that `after` gives its steps, if it renames any. */
export async function renamedScenarios(shelf: Shelf, entry: Entry, after: Workflow): Promise<string | undefined> {
  const renames = renamesBetween(JSON.parse(await shelf.textOf(entry)), after);
  return renames && withRenames((await shelf.scenariosOf(entry)).text, renames);
}
