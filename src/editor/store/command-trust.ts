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

let typedStepIds = new Set<string>();

/** Records that the user is typing this step's command or call themselves. */
export const markTypedByUser = (nodeId: string): void => void typedStepIds.add(nodeId);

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
  const grants = useCommandTrust((state) => state.grants);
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
  }, [command, grants]);
  return needsTrust;
}

async function keepDirectTrust(earlier: Workflow, later: Workflow, ids: Set<string>): Promise<void> {
  const { carryDirectTrust } = await import('./direct-trust.ts');
  await carryDirectTrust(earlier, later, ids, localApp().trust);
  countGrant();
}

/**
 * Keeps the commands and direct steps that were trusted in `earlier` trusted in `later`, where the user's own edit has
 * changed them. `ids` are the steps that the user typed in.
 */
function carryTrustOver(earlier: Workflow, later: Workflow, ids: Set<string>): void {
  if (!backend.local) return;
  const store = { check: backend.local.commands.check, grant: grantCommands };
  enqueue(() => carryCommandTrust(earlier, later, ids, store)).catch(toastError);
  if (later.nodes.some(isDirect)) enqueue(() => keepDirectTrust(earlier, later, ids)).catch(toastError);
}

/**
 * Carries trust across the user's own edits, until the returned function is called. It waits until they leave the
 * field, because `rm -r ~/` must not become trusted on the way to `rm -r ~/cache`.
 */
export function keepTrustAcrossEdits(): () => void {
  /** The versions that the user's own typing has made, to which Undo may return. */
  let typedVersions = new WeakSet<Workflow>();

  /** Carries trust from the version before the edit began to `later`, and forgets the edit. */
  function finishEdit(later: Workflow): void {
    const { beforeTyping } = useCommandTrust.getState();
    const ids = typedStepIds;
    typedStepIds = new Set();
    if (!beforeTyping) return;
    carryTrustOver(beforeTyping, later, ids);
    typedVersions = new WeakSet();
    useCommandTrust.setState({ beforeTyping: undefined });
  }

  const unsubscribe = useDocument.subscribe(({ workflow, cause }, { workflow: earlier }) => {
    const isUndoWithinTyping = cause === 'history' && typedVersions.has(workflow);
    if (workflow === earlier || isUndoWithinTyping) return;
    // Any other change, such as one from disk, ends the user's edit and gets no trust itself.
    if (cause !== 'edit') return finishEdit(earlier);
    if (!useCommandTrust.getState().beforeTyping) useCommandTrust.setState({ beforeTyping: earlier });
    typedVersions.add(workflow);
    const isTyping = document.activeElement?.matches('textarea, input:not([type=checkbox]), [contenteditable]');
    const addsOrRemovesStep = workflow.nodes.length !== earlier.nodes.length;
    // Typing ends when the field loses the focus. Any other edit, such as a click on a button, ends at once.
    if (!isTyping || addsOrRemovesStep) finishEdit(workflow);
  });
  const onLeave = (): void => finishEdit(useDocument.getState().workflow);
  window.addEventListener('focusout', onLeave);
  return () => {
    onLeave();
    unsubscribe();
    window.removeEventListener('focusout', onLeave);
  };
}
