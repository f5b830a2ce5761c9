import { useEffect, useState } from 'react';
import { create } from 'zustand';
import type { Workflow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import type { Command } from '../../workflow/kinds/kind.ts';
import { commandOf } from '../../workflow/node.ts';
import { carryCommandTrust } from '../../workflow/trust.ts';
import { backend, localApp } from '../backend/backend.ts';
import { nowAndOnFocus, takingTurns } from '../backend/timing.ts';
import { toastError } from '../ui/notices.ts';
import { useDocument } from './document.ts';

/** `typedOver` is the document from before the typing that is going on. */
export const useCommandTrust = create<{ grants: number; typedOver?: Workflow }>(() => ({ grants: 0 }));

const inTurn = takingTurns();

let written = new Set<string>();

/** Says that the next edit of this step's command is the user's own writing. */
export const noteWriting = (nodeId: string): void => void written.add(nodeId);

export async function grantCommands(request: { commands: Command[] }): Promise<void> {
  await localApp().commands.grant(request);
  useCommandTrust.setState(({ grants }) => ({ grants: grants + 1 }));
}

export const trustCommand = (command: Command): Promise<void> =>
  inTurn(() => grantCommands({ commands: [command] })).catch(toastError);

/** Whether a command of the main flow still needs the user's trust. One that is being typed is judged as it was. */
export function useNeedsTrust(nodeId: string): boolean {
  const grants = useCommandTrust((state) => state.grants);
  const typedOver = useCommandTrust((state) => state.typedOver);
  const node = useDocument(({ workflow }) => nodesById(typedOver ?? workflow).get(nodeId));
  const command = node && commandOf(node);
  const [needsTrust, setNeedsTrust] = useState(false);
  useEffect(() => {
    const { local } = backend;
    if (!local || !command?.command.trim()) return setNeedsTrust(false);
    const ask = async (): Promise<void> =>
      setNeedsTrust(!(await local.commands.check({ commands: [command] })).trusted[0]);
    // The editor says by itself when the server is away.
    return nowAndOnFocus(() => inTurn(ask).catch(() => undefined));
  }, [command, grants]);
  return needsTrust;
}

/**
 * Carries trust across the user's own edits, until the returned function is called. It waits until they leave the
 * field, because `rm -r ~/` must not become trusted on the way to `rm -r ~/cache`.
 */
export function carryCommandsTrust(): () => void {
  /** The versions that the user's own typing has made, to which Undo may return. */
  let typed = new WeakSet<Workflow>();

  function settle(later: Workflow): void {
    const { typedOver } = useCommandTrust.getState();
    const store = backend.local && { check: backend.local.commands.check, grant: grantCommands };
    const ids = written;
    written = new Set();
    if (!typedOver) return;
    if (store) inTurn(() => carryCommandTrust(typedOver, later, ids, store)).catch(toastError);
    typed = new WeakSet();
    useCommandTrust.setState({ typedOver: undefined });
  }

  const unsubscribe = useDocument.subscribe(({ workflow, cause }, { workflow: earlier }) => {
    if (workflow === earlier || (cause === 'history' && typed.has(workflow))) return;
    if (cause !== 'edit') return settle(earlier);
    if (!useCommandTrust.getState().typedOver) useCommandTrust.setState({ typedOver: earlier });
    typed.add(workflow);
    const isTyping = document.activeElement?.matches('textarea, input:not([type=checkbox]), [contenteditable]');
    if (!isTyping || workflow.nodes.length !== earlier.nodes.length) settle(workflow);
  });
  const onLeave = (): void => settle(useDocument.getState().workflow);
  window.addEventListener('focusout', onLeave);
  return () => {
    onLeave();
    unsubscribe();
    window.removeEventListener('focusout', onLeave);
  };
}
