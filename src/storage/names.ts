import { commandName } from '../export/file-names.ts';
import type { Workflow } from '../workflow/document.ts';
import { nameClaimer, newId, toName } from '../workflow/names.ts';

// At four bytes a character, this leaves room for a number within the usual 255 bytes.
const MAX_STEM_CHARACTERS = 56;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/i;

/**
 * A file name, without `.json`, for a workflow called `name`. It is valid on every system, and none of the `others` has
 * that file or name. `suffix` is the number that it took to be distinct, such as `-2`, in place of any that it ended in.
 */
export function freeStem(name: string, others: { stem: string; name: string }[]): { stem: string; suffix?: string } {
  const cut = [...toName(name.normalize(), 'workflow')].slice(0, MAX_STEM_CHARACTERS).join('');
  const stem = RESERVED_ON_WINDOWS.test(cut) ? `${cut}-workflow` : cut;
  const commands = new Set(others.map((other) => commandName(other.name)));
  // macOS and Windows do not tell names apart by case, and a project moves between systems.
  const claim = nameClaimer(others.map((other) => other.stem.normalize().toLowerCase()));
  for (;;) {
    const claimed = claim(stem.toLowerCase());
    const suffix = claimed === stem.toLowerCase() ? undefined : claimed.slice(claimed.lastIndexOf('-'));
    if (!commands.has(commandName(withSuffix(name, suffix)))) return { stem: withSuffix(stem, suffix), suffix };
  }
}

function withSuffix(name: string, suffix: string | undefined): string {
  return suffix ? name.replace(/-\d{1,4}$/, '') + suffix : name;
}

/** A workflow whose name was taken gets a number, and an id of its own. */
export function numbered(workflow: Workflow, suffix: string | undefined, id = newId('workflow')): Workflow {
  return suffix ? { ...workflow, id, name: withSuffix(workflow.name, suffix) } : workflow;
}

export function asNew(workflow: Workflow): Workflow {
  const now = new Date().toISOString();
  return { ...workflow, id: newId('workflow'), createdAt: now, updatedAt: now };
}

export const duplicateOf = (workflow: Workflow): Workflow =>
  asNew({ ...workflow, name: `${workflow.name.replace(/-copy(-\d+)?$/, '')}-copy` });
