import type { Workflow } from '../../workflow/document.ts';
import { groupOf } from '../../workflow/flows.ts';
import {
  enabledHooks,
  type HookEvent,
  isStepEvent,
  isTracked,
  type McpHook,
  mapHookText,
  textsOfHook,
} from '../../workflow/hooks.ts';
import { isSuccessEnd, resolvedCallOf } from '../../workflow/node.ts';
import { finding } from '../../workflow/problem.ts';
import { groupBy } from '../../workflow/values.ts';
import { findVariables, withPlainBraces } from '../../workflow/variables.ts';
import { type Block, heading, json, paragraph, text } from '../markdown/tree.ts';
import { hasFailurePath, type Plan, type PlannedStep } from '../plan.ts';
import { ruleInlines } from '../steps/decisions.ts';
import { mcpBlocks } from '../steps/mcp.ts';
import type { Target } from '../targets.ts';
import { literalNote } from '../values.ts';
import { HEADINGS, HOOK, REMINDERS, say, words } from '../wording.ts';
import { describeTrigger, narrowedAction, type TrackingParts } from './parts.ts';

/** MCP hooks as instructions, for a target in which nothing can run them. */
export function writtenMcpHooks(workflow: Workflow, plan: Plan, target: Target): TrackingParts | undefined {
  if (!isTracked(workflow)) return undefined;
  const hooks = enabledHooks(workflow).map((hook, index) => ({ hook, label: `H${index + 1}` }));
  if (hooks.length === 0) {
    return { blocks: [], problems: [finding('EXPORT_UNSUPPORTED.tracking')] };
  }
  const byTrigger = groupBy(
    hooks,
    ({ hook: { when } }) => `${when.event} ${isStepEvent(when.event) ? when.nodeId : ''}`,
  );

  /** A line that names the hooks with this trigger, if there are any. The id is '' for a workflow event. */
  function reminder(event: HookEvent, nodeId: string | undefined, phrase: string): Block[] {
    if (nodeId === undefined) return [];
    const labels = byTrigger.get(`${event} ${nodeId}`)?.map(({ label }) => label);
    return labels ? [paragraph(words(phrase, labels.join(', then ')))] : [];
  }
  const groupId = ({ node }: PlannedStep): string | undefined => groupOf(workflow, node)?.id;

  function remindersAfter(step: PlannedStep): Block[] {
    const { body, returns } = resolvedCallOf(step.node) ?? {};
    // This step only begins a call to a workflow. Its hooks are named at the call's last step, and here only for a
    // failure.
    if (body) return hasFailurePath(step) ? reminder('afterStep', step.node.id, REMINDERS.afterFailure) : [];
    return [
      ...reminder('afterStep', step.node.id, REMINDERS.after),
      ...reminder('afterStep', returns?.callId, REMINDERS.after),
      ...reminder('afterStep', groupId(step), REMINDERS.leaveGroup),
    ];
  }

  const usesVariables = hooks.some(({ hook }) => findVariables(textsOfHook(hook).join()).length > 0);
  const rules = [
    HOOK.lead,
    'If a required hook fails, stop and tell the user why. If an optional one fails, say so and continue.',
    ...(usesVariables ? ['Replace each placeholder with its value at that moment.'] : []),
  ];
  return {
    blocks: [
      heading(2, HEADINGS.hooks),
      paragraph(rules.join(' ')),
      ...hooks.flatMap(({ hook, label }) => mcpHookBlocks(hook, label, describeTrigger(hook, workflow, plan), target)),
    ],
    notes: {
      before: (step) => [
        ...reminder('beforeStep', groupId(step), REMINDERS.enterGroup),
        ...reminder('beforeStep', step.node.id, REMINDERS.before),
        ...(isSuccessEnd(step.node) ? reminder('workflowEnd', '', REMINDERS.finish) : []),
      ],
      after: remindersAfter,
    },
    problems: [finding('EXPORT_HOOKS_NOT_ENFORCED')],
  };
}

function mcpHookBlocks(written: McpHook, label: string, moment: string, target: Target): Block[] {
  const literals = literalNote(textsOfHook(written));
  const hook = literals.keepsMarks ? written : mapHookText(written, withPlainBraces);
  const { name, required, reason, inputs, outputs, failureCriteria, expect } = hook;
  const reasonNote = reason?.trim() ? [' ', text(reason)] : [];
  const blocks = [
    heading(3, ...say(HEADINGS.hook, label, text(name))),
    paragraph(text(moment), required ? HOOK.required : HOOK.optional, ...reasonNote),
    ...literals.blocks,
    ...mcpBlocks(narrowedAction(hook), { target, canAskUser: true }),
  ];
  if (inputs && Object.keys(inputs).length > 0) blocks.push(paragraph(...say(HOOK.inputs, json(inputs))));
  if (outputs?.length) blocks.push(paragraph(...say(HOOK.outputs, text(outputs.join(', ')))));
  if (expect) blocks.push(paragraph(...say(HOOK.expect, ruleInlines(expect))));
  if (failureCriteria?.trim()) blocks.push(paragraph(...say(HOOK.criteria, text(failureCriteria))));
  return blocks;
}
