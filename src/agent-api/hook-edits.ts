import type { Workflow } from '../workflow/document.ts';
import { putHook } from '../workflow/edits/hooks.ts';
import { UserError } from '../workflow/errors.ts';
import { isStepEvent, isToolEvent, type McpHook } from '../workflow/hooks.ts';
import { emptyAction } from '../workflow/mcp/action.ts';
import { newId } from '../workflow/names.ts';
import { patched } from '../workflow/values.ts';
import type { EditOf } from './edit-schema.ts';
import { findByName, stepNamed } from './lookup.ts';
import { type McpContext, mcpPatch } from './mcp-step.ts';

/** These fields of an MCP step mean nothing in a hook's call. */
const STEP_ONLY_FIELDS = ['label', 'direct', 'timeoutSeconds'];

export async function withNewHook(
  workflow: Workflow,
  edit: EditOf<'add_hook'>,
  context: McpContext,
): Promise<Workflow> {
  const { name, required = false, reason, timeoutSeconds } = edit;
  if (workflow.mcpHooks?.some((hook) => hook.name === name)) {
    throw new UserError('invalid', `A hook is already named "${name}". Choose another name.`);
  }
  const when = triggerOf(workflow, edit.when);
  if (!edit.action.server) throw new UserError('invalid', 'Give the server in action. list_servers names them.');
  const misplaced = STEP_ONLY_FIELDS.find((field) => field in edit.action);
  if (misplaced) throw new UserError('invalid', `A hook's action has no field "${misplaced}". Leave it out.`);

  const blank = emptyAction();
  const action = patched(blank, await mcpPatch(blank, edit.action, context));
  const hook: McpHook = { id: newId('hook'), name, enabled: true, when, action, required };
  return putHook(workflow, patched(hook, { reason, timeoutSeconds }));
}

function triggerOf(workflow: Workflow, { event, step, tool }: EditOf<'add_hook'>['when']): McpHook['when'] {
  if (isStepEvent(event) !== (step !== undefined)) {
    throw new UserError('invalid', 'Give when.step for the events beforeStep and afterStep, and for no other.');
  }
  if (isToolEvent(event) !== (tool !== undefined)) {
    throw new UserError('invalid', 'Give when.tool for the events beforeTool and afterTool, and for no other.');
  }
  if (step !== undefined) return { event, nodeId: stepNamed(workflow, step).id };
  return tool === undefined ? { event } : { event, tool };
}

/** Sets the rule that the named hook's result must satisfy. A rule of null removes it. */
export function withExpectation(workflow: Workflow, { hook, rule }: EditOf<'expect'>): Workflow {
  const hooks = workflow.mcpHooks ?? [];
  const found = findByName('hook', hook, hooks);
  if (hooks.filter(({ name }) => name === hook).length > 1) {
    throw new UserError('invalid', `Several hooks are named "${hook}". Rename one in the editor.`);
  }
  return { ...workflow, mcpHooks: hooks.with(hooks.indexOf(found), patched(found, { expect: rule ?? undefined })) };
}
