import type { FlowId, Workflow } from '../../workflow/document.ts';
import { renameNodes } from '../../workflow/edits/rename.ts';
import { allFlows, findFlow } from '../../workflow/flows.ts';
import { nameClaimer } from '../../workflow/names.ts';
import type { Sides } from '../../workflow/three-way.ts';
import type { Versions } from './conflict.ts';

/** The names of a flow's steps, by id. */
type Names = Map<string, string>;

function namesIn(workflow: Workflow | undefined, flowId: FlowId): Names {
  const nodes = (workflow && findFlow(workflow, flowId)?.nodes) ?? [];
  return new Map(nodes.map(({ id, name }) => [id, name]));
}

/**
 * Handles a side that removed a step and gave its name to another. The removed step gets a numbered name, such as
 * `test-2`, in the versions that still have it. The merge can then tell which of the two steps a text refers to.
 */
function numberReplaced({ base, ours, theirs }: Sides<Names>, notes: string[]): void {
  const claim = nameClaimer([...base.values(), ...ours.values(), ...theirs.values()]);
  const sides = [ours, theirs].map((names) => ({ names, taken: new Set(names.values()) }));
  for (const [id, name] of base) {
    const isReplaced = sides.some(({ names, taken }) => !names.has(id) && taken.has(name));
    if (!isReplaced) continue;
    const numbered = claim(name);
    base.set(id, numbered);
    for (const { names } of sides) {
      if (names.get(id) !== name) continue;
      names.set(id, numbered);
      notes.push(`One side removed the step "${name}" and reused its name. If it is kept, it is named "${numbered}".`);
    }
  }
}

/** Where the sides gave one name to two steps, numbers one of them. The ids decide, so both sides get the same result. */
function numberDuplicates({ base, ours, theirs }: Sides<Names>, notes: string[]): void {
  const claim = nameClaimer([...base.values(), ...ours.values(), ...theirs.values()]);
  const theirIds = new Map([...theirs].map(([id, name]) => [name, id]));
  for (const [id, name] of ours) {
    const theirId = theirIds.get(name);
    if (theirId === undefined || theirId === id) continue;
    // One of the two steps had this name in the base, so the other side renamed or removed it to free the name.
    const isNameInBase = base.get(id) === name || base.get(theirId) === name;
    if (isNameInBase) continue;
    const numbered = claim(name);
    if (id > theirId) ours.set(id, numbered);
    else theirs.set(theirId, numbered);
    notes.push(`Both sides have a new step named "${name}". One is now "${numbered}".`);
  }
}

/**
 * Makes each rename in all three versions. A step that one side removed, or that the sides renamed differently, has no
 * name that both agree on, and is left as it is.
 */
function shareRenames({ base, ours, theirs }: Sides<Names>): void {
  for (const [id, oldName] of base) {
    const ourName = ours.get(id);
    const theirName = theirs.get(id);
    if (ourName === undefined || theirName === undefined) continue;
    const isRenamedDifferently = ourName !== oldName && theirName !== oldName && ourName !== theirName;
    if (isRenamedDifferently) continue;
    const name = ourName === oldName ? theirName : ourName;
    for (const names of [base, ours, theirs]) names.set(id, name);
  }
}

/** Texts refer to steps by name, so the three versions must agree on the names before their texts are compared. */
export function withNamesAgreed(versions: Versions, notes: string[]): Versions {
  let { base, ours, theirs } = versions;
  for (const { flowId } of allFlows(versions.ours)) {
    const names = { base: namesIn(base, flowId), ours: namesIn(ours, flowId), theirs: namesIn(theirs, flowId) };
    numberReplaced(names, notes);
    numberDuplicates(names, notes);
    shareRenames(names);
    base &&= renameNodes(base, names.base, flowId);
    ours = renameNodes(ours, names.ours, flowId);
    theirs = renameNodes(theirs, names.theirs, flowId);
  }
  return { base, ours, theirs };
}
