import { isCommandTrusted, untrustedHooks } from '../project/trust.ts';
import type { Workflow } from '../workflow/document.ts';
import { enabledHooks } from '../workflow/hooks.ts';
import { commandsIn } from '../workflow/trust.ts';

/**
 * A sentence for each hook and command that was trusted before an edit, and is not after it. Trust covers the exact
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

  const remedy = `until the user trusts it again, in the editor or with: runsheet trust ${file}`;
  return [
    ...hooks.map(({ name, required }) => {
      const effect = required ? 'No run starts' : 'It is not called';
      return `The hook "${name}" has changed and is no longer trusted. ${effect} ${remedy}`;
    }),
    ...commands.map(
      ({ title }) => `The command of "${title}" has changed and is no longer trusted. No run starts ${remedy}`,
    ),
  ];
}
