import { isCommandTrusted, untrustedHooks } from '../project/trust.ts';
import { directStepsAsHooks } from '../workflow/direct.ts';
import type { Workflow } from '../workflow/document.ts';
import { enabledHooks, type McpHook } from '../workflow/hooks.ts';
import { commandsIn } from '../workflow/trust.ts';

/**
 * A sentence for each hook, direct call and command that was trusted before an edit, and is not after it. Trust covers the exact
 * text, so even renaming a step that a hook mentions takes it away.
 */
export function lostTrust(root: string, file: string, before: Workflow, after: Workflow): string[] {
  const untrustedBefore = untrustedHooks(root, before).mcpHookIds;
  const untrustedAfter = untrustedHooks(root, after).mcpHookIds;
  const wasHookTrusted = (id: string): boolean =>
    Boolean(before.mcpHooks?.some((hook) => hook.id === id)) && !untrustedBefore.includes(id);
  const hooks = enabledHooks(after).filter(({ id }) => untrustedAfter.includes(id) && wasHookTrusted(id));

  const trustedBefore = commandsIn(before).filter((command) => isCommandTrusted(root, command));
  const trustedIds = new Set(trustedBefore.map(({ id }) => id));
  const commands = commandsIn(after).filter((one) => trustedIds.has(one.id) && !isCommandTrusted(root, one));

  const trustedCallIds = new Set(directCalls(root, before).flatMap(({ id, isTrusted }) => (isTrusted ? id : [])));
  const calls = directCalls(root, after).filter(({ id, isTrusted }) => !isTrusted && trustedCallIds.has(id));

  const remedy = `until the user trusts it again, in the editor or with: runsheet trust ${file}`;
  return [
    ...hooks.map(
      (hook) => `The hook "${hook.name}" has changed and is no longer trusted. ${effectOfUntrusted(hook)} ${remedy}`,
    ),
    ...calls.map(
      ({ name }) => `The direct call of "${name}" has changed and is no longer trusted. No run starts ${remedy}`,
    ),
    ...commands.map(
      ({ title }) => `The command of "${title}" has changed and is no longer trusted. No run starts ${remedy}`,
    ),
  ];
}

function directCalls(root: string, workflow: Workflow): { id: string; name: string; isTrusted: boolean }[] {
  const mcpHooks = directStepsAsHooks(workflow);
  const untrustedIds = new Set(untrustedHooks(root, { mcpHooks }).mcpHookIds);
  return mcpHooks.map(({ id, name }) => ({ id, name, isTrusted: !untrustedIds.has(id) }));
}

/** A sentence for each hook and direct call that an edit has added, and that the user has not trusted. */
export function untrustedAdditions(root: string, file: string, before: Workflow, after: Workflow): string[] {
  const untrustedNew = (callsOf: (workflow: Workflow) => McpHook[]): McpHook[] => {
    const oldIds = new Set(callsOf(before).map(({ id }) => id));
    const added = callsOf(after).filter(({ id }) => !oldIds.has(id));
    const { mcpHookIds } = untrustedHooks(root, { mcpHooks: added });
    return added.filter(({ id }) => mcpHookIds.includes(id));
  };
  const remedy = `until the user trusts it, in the editor or with: runsheet trust ${file}`;
  return [
    ...untrustedNew(enabledHooks).map(
      (hook) => `The new hook "${hook.name}" is not trusted. ${effectOfUntrusted(hook)} ${remedy}`,
    ),
    ...untrustedNew(directStepsAsHooks).map(
      ({ name }) => `The direct call of "${name}" is not trusted. No run starts ${remedy}`,
    ),
  ];
}

function effectOfUntrusted({ required }: McpHook): string {
  return required ? 'No run starts' : 'It is not called';
}
