// A dialog or a draft edits the workflow as it once was. Meanwhile an agent, git or another tab may have changed it.
import { create } from 'zustand';
import type { Side, Versions } from '../../changes/merge.ts';
import type { Workflow } from '../../workflow/document.ts';
import { currentWorkflow, useDocument } from './document.ts';
import { shareUnchanged } from './share-unchanged.ts';

interface EarlierEdit {
  /** The workflow that the edit was made to, if that is known. */
  base?: Workflow;
  edited: Workflow;
  /** What to call the edit and the present workflow, if the user has to choose between them. */
  titles?: Record<Side, string>;
}

interface MergeQuestion {
  sides: Versions;
  titles: Record<Side, string>;
  /** Undefined cancels the merge. */
  answer(merged: Workflow | undefined): void;
}

export const useMergeQuestion = create<{ question?: MergeQuestion }>(() => ({}));

const DIALOG_TITLES = { ours: 'Mine', theirs: 'Changed meanwhile' };

/** Shows the merge dialog, and returns the merged workflow. Cancelling or opening another workflow gives undefined. */
function askUser(sides: Versions, titles: Record<Side, string>): Promise<Workflow | undefined> {
  return new Promise((resolve) => {
    const stopWatching = useDocument.subscribe(({ cause }) => {
      if (cause === 'open') answer(undefined);
    });
    function answer(merged: Workflow | undefined): void {
      stopWatching();
      useMergeQuestion.setState({ question: undefined });
      resolve(merged);
    }
    useMergeQuestion.setState({ question: { sides, titles, answer } });
  });
}

/** Merges the edit with the present workflow, and passes the result to `apply`. The user resolves conflicts, or cancels. */
export async function mergeEdit(
  { base, edited, titles = DIALOG_TITLES }: EarlierEdit,
  apply: (merged: Workflow) => unknown,
): Promise<void> {
  const present = currentWorkflow();
  // Nothing has changed since the edit began, so there is nothing to merge.
  if (present === base) {
    await apply(edited);
    return;
  }
  const { mergeWorkflows } = await import('../../changes/merge.ts');
  const sides = { base, ours: edited, theirs: present };
  const { workflow, conflicts } = mergeWorkflows(sides);
  // Without the base, the merge cannot tell a removed step from an added one, so the user must confirm it.
  const isClean = base !== undefined && conflicts.length === 0;
  const merged = isClean ? shareUnchanged(present, workflow) : await askUser(sides, titles);
  // There is no result if the user cancelled.
  if (!merged) return;
  // The workflow may have changed again while we waited, so merge once more. If it has not changed, this call only
  // applies `merged`.
  await mergeEdit({ base: present, edited: merged, titles }, apply);
}
