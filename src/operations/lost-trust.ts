import { isCommandTrusted, untrustedHooks } from '../project/trust.ts';
import { directStepsAsHooks } from '../workflow/direct.ts';
import type { Workflow } from '../workflow/document.ts';
import { enabledHooks, type McpHook } from '../workflow/hooks.ts';
import { commandsIn } from '../workflow/trust.ts';

/**
 * A sentence for each hook, direct call and command that was trusted before an edit, and is not after it. Trust covers
 * the exact text, so even renaming a step that a hook mentions takes it away.
 */
export function lostTrust(root: string, file: string, before: Workflow, after: Workflow): string[] {
  const isHookTrusted = (hook: McpHook): boolean => untrustedHooks(root, { mcpHooks: [hook] }).mcpHookIds.length === 0;
  const hooks = noLongerTrusted(before.mcpHooks ?? [], enabledHooks(after), isHookTrusted);
  const calls = noLongerTrusted(directStepsAsHooks(before), directStepsAsHooks(after), isHookTrusted);
  const commands = noLongerTrusted(commandsIn(before), commandsIn(after), (one) => isCommandTrusted(root, one));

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

/** The items of `after` that are not trusted, although the item with their id in `before` was. */
function noLongerTrusted<Item extends { id: string }>(
  before: Item[],
  after: Item[],
  isTrusted: (item: Item) => boolean,
): Item[] {
  const trustedIds = new Set(before.filter(isTrusted).map(({ id }) => id));
  return after.filter((item) => trustedIds.has(item.id) && !isTrusted(item));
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

/** The start of a sentence that continues with "until the user trusts it". */
function effectOfUntrusted({ required }: McpHook): string {
  return required ? 'No run starts' : 'It is not called';
}
