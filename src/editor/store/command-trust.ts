import { useEffect, useState } from 'react';
import { create } from 'zustand';
import type { Workflow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import type { Command } from '../../workflow/kinds/kind.ts';
import { commandOf, isDirect } from '../../workflow/node.ts';
import { carryCommandTrust } from '../../workflow/trust.ts';
import { backend, localApp } from '../backend/backend.ts';
import { createTaskQueue, nowAndOnFocus } from '../backend/timing.ts';
import { toastError } from '../ui/notices.ts';
import { useDocument } from './document.ts';

/**
 * `grants` goes up whenever trust is granted, so that components check their trust again. `beforeTyping` is the
 * workflow as it was before the user began typing in the current field.
 */
export const useCommandTrust = create<{ grants: number; beforeTyping?: Workflow }>(() => ({ grants: 0 }));

const enqueue = createTaskQueue();

/** What the user has done since trust was last carried over. */
interface UserEdit {
  /** The steps whose command or call they typed in. Forms add them with `markTypedByUser`. */
  typedStepIds: Set<string>;
  /** The versions of the workflow that their typing has made, to which Undo may return. */
  versions: WeakSet<Workflow>;
}

const emptyEdit = (): UserEdit => ({ typedStepIds: new Set(), versions: new WeakSet() });
let currentEdit = emptyEdit();

/** Records that the user is typing this step's command or call themselves. */
export const markTypedByUser = (nodeId: string): void => void currentEdit.typedStepIds.add(nodeId);

/** Makes the components that show trust check it again. */
export const countGrant = (): void => useCommandTrust.setState(({ grants }) => ({ grants: grants + 1 }));

export async function grantCommands(request: { commands: Command[] }): Promise<void> {
  await localApp().commands.grant(request);
  countGrant();
}

export const trustCommand = (command: Command): Promise<void> =>
  enqueue(() => grantCommands({ commands: [command] })).catch(toastError);

/**
 * Whether a command step of the main flow is not trusted yet. While the user types, this checks the command as it was
 * before, because the new text gets its trust only when they leave the field.
 */
export function useNeedsTrust(nodeId: string): boolean {
  // The effect depends on this count, so that it checks again after each grant.
  const grantCount = useCommandTrust((state) => state.grants);
  const beforeTyping = useCommandTrust((state) => state.beforeTyping);
  const node = useDocument(({ workflow }) => nodesById(beforeTyping ?? workflow).get(nodeId));
  const command = node && commandOf(node);
  const [needsTrust, setNeedsTrust] = useState(false);
  useEffect(() => {
    const { local } = backend;
    if (!local || !command?.command.trim()) return setNeedsTrust(false);
    const ask = async (): Promise<void> => {
      const { trusted } = await local.commands.check({ commands: [command] });
      setNeedsTrust(!trusted[0]);
    };
    // A failed request is ignored, because the editor already reports a server that is down.
    return nowAndOnFocus(() => enqueue(ask).catch(() => undefined));
  }, [command, grantCount]);
  return needsTrust;
}

/**
 * Keeps the commands and direct steps that were trusted in `earlier` trusted in `later`, where the user's own edit has
 * changed them. `typedIds` are the steps that the user typed in.
 */
function carryTrustOver(earlier: Workflow, later: Workflow, typedIds: Set<string>): void {
  const { local } = backend;
  if (!local) return;
  const commandStore = { check: local.commands.check, grant: grantCommands };
  enqueue(() => carryCommandTrust(earlier, later, typedIds, commandStore)).catch(toastError);

  if (!later.nodes.some(isDirect)) return;
  enqueue(async () => {
    const { carryDirectTrust } = await import('./direct-trust.ts');
    await carryDirectTrust(earlier, later, typedIds, local.trust);
    countGrant();
  }).catch(toastError);
}

const isInTextField = (): boolean =>
  document.activeElement?.matches('textarea, input:not([type=checkbox]), [contenteditable]') ?? false;

/** Carries trust from the version before the user's edit began to `later`, and forgets the edit. */
function finishEdit(later: Workflow): void {
  const { beforeTyping } = useCommandTrust.getState();
  const { typedStepIds } = currentEdit;
  currentEdit = emptyEdit();
  if (!beforeTyping) return;
  carryTrustOver(beforeTyping, later, typedStepIds);
  useCommandTrust.setState({ beforeTyping: undefined });
}

/** Adds a change that the user made to their current edit. */
function extendEdit(earlier: Workflow, later: Workflow): void {
  if (!useCommandTrust.getState().beforeTyping) useCommandTrust.setState({ beforeTyping: earlier });
  currentEdit.versions.add(later);
  const addsOrRemovesStep = later.nodes.length !== earlier.nodes.length;
  const isTyping = isInTextField() && !addsOrRemovesStep;
  // Typing ends when the field loses the focus. Any other edit, such as a click on a button, ends at once.
  if (!isTyping) finishEdit(later);
}

/**
 * Carries trust across the user's own edits, until the returned function is called. It waits until they leave the
 * field, because `rm -r ~/` must not become trusted on the way to `rm -r ~/cache`.
 */
export function keepTrustAcrossEdits(): () => void {
  const unsubscribe = useDocument.subscribe(({ workflow, cause }, { workflow: earlier }) => {
    const isUndoWithinTyping = cause === 'history' && currentEdit.versions.has(workflow);
    if (workflow === earlier || isUndoWithinTyping) return;
    // A change that is not the user's edit, such as one from disk, ends that edit and gets no trust itself.
    if (cause === 'edit') extendEdit(earlier, workflow);
    else finishEdit(earlier);
  });
  const onLeave = (): void => finishEdit(useDocument.getState().workflow);
  window.addEventListener('focusout', onLeave);
  return () => {
    onLeave();
    unsubscribe();
    window.removeEventListener('focusout', onLeave);
  };
}
