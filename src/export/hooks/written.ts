import type { Workflow } from '../../workflow/document.ts';
import { groupOf } from '../../workflow/flows.ts';
import {
  enabledHooks,
  type HookEvent,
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
import type { StepNotes } from '../sections.ts';
import { ruleInlines } from '../steps/decisions.ts';
import { mcpBlocks } from '../steps/mcp.ts';
import type { Target } from '../targets.ts';
import { plainBracesNote } from '../values.ts';
import { HEADINGS, HOOK, REMINDERS, say, words } from '../wording.ts';
import { describeTrigger, narrowedAction, type ReportAndHookParts } from './parts.ts';

/** The label, such as `H1`, is the name by which the steps refer to the hook. */
interface LabelledHook {
  hook: McpHook;
  label: string;
}

/** MCP hooks as instructions, for a target in which nothing can run them. */
export function writtenMcpHooks(workflow: Workflow, plan: Plan, target: Target): ReportAndHookParts | undefined {
  if (!isTracked(workflow)) return undefined;
  const hooks = enabledHooks(workflow).map((hook, index) => ({ hook, label: `H${index + 1}` }));
  // A workflow can be tracked without hooks, as for a required command. Then there is only the lost tracking to report.
  if (hooks.length === 0) {
    return { blocks: [], problems: [finding('EXPORT_UNSUPPORTED.tracking')] };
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
    notes: hookReminders(workflow, hooks),
    problems: [finding('EXPORT_HOOKS_NOT_ENFORCED')],
  };
}

/** A line that names these hooks, or no line if there are none. */
function reminder(phrase: string, hooks: LabelledHook[]): Block[] {
  const labels = hooks.map(({ label }) => label);
  return labels.length > 0 ? [paragraph(words(phrase, labels.join(', then ')))] : [];
}

const startsCalledWorkflow = ({ node }: PlannedStep): boolean => resolvedCallOf(node)?.body !== undefined;

/** If this step ends a called workflow, the id of the step that started it. */
const startOfCalledWorkflowEndedBy = ({ node }: PlannedStep): string | undefined =>
  resolvedCallOf(node)?.returns?.callId;

/** The lines in each step that tell the agent which hooks to run before and after it. */
function hookReminders(workflow: Workflow, hooks: LabelledHook[]): StepNotes {
  const hooksByNode = groupBy(hooks, ({ hook }) => hook.when.nodeId);
  const endHooks = hooks.filter(({ hook }) => hook.when.event === 'workflowEnd');
  const groupIdOf = ({ node }: PlannedStep): string | undefined => groupOf(workflow, node)?.id;

  function hooksAt(event: HookEvent, nodeId: string | undefined): LabelledHook[] {
    if (nodeId === undefined) return [];
    return hooksByNode.get(nodeId)?.filter(({ hook }) => hook.when.event === event) ?? [];
  }

  // Any member of a group may be where the run enters or leaves it, so each names the group's hooks, with that condition.
  function before(step: PlannedStep): Block[] {
    return [
      ...reminder(REMINDERS.enterGroup, hooksAt('beforeStep', groupIdOf(step))),
      ...reminder(REMINDERS.before, hooksAt('beforeStep', step.node.id)),
      ...(isSuccessEnd(step.node) ? reminder(REMINDERS.finish, endHooks) : []),
    ];
  }

  function afterWholeStep(step: PlannedStep): Block[] {
    return [
      ...reminder(REMINDERS.after, hooksAt('afterStep', step.node.id)),
      ...reminder(REMINDERS.after, hooksAt('afterStep', startOfCalledWorkflowEndedBy(step))),
      ...reminder(REMINDERS.leaveGroup, hooksAt('afterStep', groupIdOf(step))),
    ];
  }

  /**
   * A called workflow is exported as a start step, its own steps and an end step. The hooks after it belong to the
   * start step, but are named at the end step. A failure never gets there, so the start step names them for that case.
   */
  function afterStartOfCalledWorkflow(step: PlannedStep): Block[] {
    return hasFailurePath(step) ? reminder(REMINDERS.afterFailure, hooksAt('afterStep', step.node.id)) : [];
  }

  return {
    before,
    after: (step) => (startsCalledWorkflow(step) ? afterStartOfCalledWorkflow(step) : afterWholeStep(step)),
  };
}

/** One hook as a section of instructions. `trigger` says in words when it fires. */
function mcpHookBlocks(original: McpHook, label: string, trigger: string, target: Target): Block[] {
  // `{{literal:NAME}}` is shown as `{{NAME}}`, unless that could be mistaken for a placeholder in the same hook.
  const bracesNote = plainBracesNote(textsOfHook(original));
  const hook = bracesNote.keepsLiteralPrefix ? original : mapHookText(original, withPlainBraces);
  const { name, required, reason, inputs, outputs, failureCriteria, expect } = hook;
  const reasonNote = reason?.trim() ? [' ', text(reason)] : [];
  const blocks = [
    heading(3, ...say(HEADINGS.hook, label, text(name))),
    paragraph(text(trigger), required ? HOOK.required : HOOK.optional, ...reasonNote),
    ...bracesNote.blocks,
    ...mcpBlocks(narrowedAction(hook), { target, canAskUser: true }),
  ];
  if (inputs && Object.keys(inputs).length > 0) blocks.push(paragraph(...say(HOOK.inputs, json(inputs))));
  if (outputs?.length) blocks.push(paragraph(...say(HOOK.outputs, text(outputs.join(', ')))));
  if (expect) blocks.push(paragraph(...say(HOOK.expect, ruleInlines(expect))));
  if (failureCriteria?.trim()) blocks.push(paragraph(...say(HOOK.criteria, text(failureCriteria))));
  return blocks;
}
