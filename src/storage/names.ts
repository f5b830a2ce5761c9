import { commandName } from '../export/file-names.ts';
import type { Workflow } from '../workflow/document.ts';
import { newId, toName } from '../workflow/names.ts';
import { patched } from '../workflow/values.ts';

// At four bytes a character, this leaves room for a number within the usual 255 bytes.
const MAX_STEM_CHARACTERS = 56;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/** A file's name without its folder and without `.json`. */
export const stemOf = (file: string): string => file.replace(/^.*[\\/]/, '').replace(/\.json$/i, '');

/**
 * A file name, without `.json`, for a workflow called `name`. It is valid on every system, and none of the `others` has
 * that file or name. `suffix` is what was added to make it distinct, such as `-2`, and is usually empty.
 */
export function freeStem(name: string, others: { stem: string; name: string }[]): { stem: string; suffix: string } {
  const cut = [...toName(name.normalize(), 'workflow')].slice(0, MAX_STEM_CHARACTERS).join('');
  const wanted = RESERVED_ON_WINDOWS.test(cut) ? `${cut}-workflow` : cut;
  const takenCommands = new Set(others.map((other) => commandName(other.name)));
  // macOS and Windows do not tell names apart by case, and a project moves between systems.
  const takenStems = new Set(others.map((other) => other.stem.normalize().toLowerCase()));
  for (let number = 1; ; number++) {
    // A number that the name ends in stays, since it may mean something, as in `release-2027`.
    const suffix = number === 1 ? '' : `-${number}`;
    const stem = wanted + suffix;
    const isTaken = takenStems.has(stem.toLowerCase()) || takenCommands.has(commandName(name + suffix));
    if (!isTaken) return { stem, suffix };
  }
}

/** A workflow whose name was taken gets a number, and an id of its own. */
export function numbered(workflow: Workflow, suffix: string): Workflow {
  return suffix ? { ...workflow, id: newId('workflow'), name: workflow.name + suffix } : workflow;
}

/** Only one file may be the project's copy of an original, so any further copy drops `copiedFrom`. */
export const withoutOriginal = (workflow: Workflow): Workflow => patched(workflow, { copiedFrom: undefined });

export function asNew(workflow: Workflow): Workflow {
  const now = new Date().toISOString();
  return { ...withoutOriginal(workflow), id: newId('workflow'), createdAt: now, updatedAt: now };
}

/**
 * A new workflow named `NAME-copy`. An ending such as `-copy` or `-copy-2` is replaced, so that endings do not pile up.
 */
export const duplicateOf = (workflow: Workflow): Workflow =>
  asNew({ ...workflow, name: `${workflow.name.replace(/-copy(-\d+)?$/, '')}-copy` });
