import type { RunPlan } from '../../engine/plan.ts';
import type { Workflow } from '../../workflow/document.ts';
import { enabledHooks, isCalledByRunsheet, isTracked } from '../../workflow/hooks.ts';
import { isDecision, isEnd } from '../../workflow/node.ts';
import { finding } from '../../workflow/problem.ts';
import { visibleJson } from '../markdown/escape.ts';
import { type Block, code, heading, type Inline, list, paragraph, text } from '../markdown/tree.ts';
import type { Plan, PlannedStep } from '../plan.ts';
import type { StepNotes } from '../sections.ts';
import { chosen } from '../settings.ts';
import { TRACKED_FOLDER } from '../targets.ts';
import { claudeHooksOf } from './claude-hooks.ts';
import { momentOf, narrowedAction, type TrackingParts } from './parts.ts';
import { runPlanOf } from './run-plan.ts';

/** Claude Code's Bash tool gives up after two minutes, unless the agent asks for more. */
const SAFE_SECONDS = 100;

/** Step reports and Claude Code's hooks, for a workflow that has hooks or tracking. */
export function trackingOf(workflow: Workflow, plan: Plan, name: string): TrackingParts | undefined {
  if (!isTracked(workflow)) return undefined;
  const runPlan = runPlanOf(workflow, plan, name);
  return {
    blocks: [...reportingBlocks(runPlan), ...mcpHookList(workflow, plan)],
    notes: reportNotes(runPlan),
    actions: enabledHooks(workflow).flatMap((hook) => (isCalledByRunsheet(hook) ? [] : [narrowedAction(hook)])),
    claudeHooks: claudeHooksOf(runPlan),
    files: [{ path: `${TRACKED_FOLDER}/${name}.json`, text: `${visibleJson(runPlan, 2)}\n`, steps: [] }],
    problems: chosen(workflow.slashCommandOptions?.context) ? [finding('EXPORT_UNSUPPORTED.trackedFork')] : [],
  };
}

function reportingBlocks({ name, inputs, hooks }: RunPlan): Block[] {
  const command = (rest: string): Block => ({
    type: 'command',
    text: `runsheet step ${name}.\${CLAUDE_SESSION_ID} ${rest}`,
  });
  const given = inputs.map((input) => ` --input ${input.name}='VALUE'`).join('');
  const inReports = hooks.filter(({ agent, matches }) => !agent && !matches);
  const seconds = Math.ceil(inReports.reduce((sum, { timeoutSeconds }) => sum + timeoutSeconds, 0));
  const rules: (Inline[] | false)[] = [
    ['Run each report by itself with Bash, never in a sub-agent. Put values in single quotes.'],
    seconds > SAFE_SECONDS && [`Hooks may be slow, so give Bash a timeout of ${seconds + 30} seconds.`],
    ['To end your turn with a question for the user, first report the step in hand with `--wait`.'],
    ["If the user calls the workflow off, report that step with `--cancel --reason 'WHY'`."],
  ];
  return [
    heading(2, 'Reports'),
    paragraph(`Before anything else, run this${given && ', leaving out any input that has no value'}:`),
    command(`start${given}`),
    paragraph(
      'If `runsheet` is not found, stop, and tell the user that this workflow needs Runsheet on the PATH. ',
      'Otherwise report each step as soon as you have finished it, by the name that the step gives:',
    ),
    command('NAME'),
    ...list(rules.filter((rule) => rule !== false)),
  ];
}

function mcpHookList(workflow: Workflow, plan: Plan): Block[] {
  const items = enabledHooks(workflow).map((hook): Inline[] => [
    text(momentOf(hook, workflow, plan)),
    ': ',
    text(hook.name),
    hook.required ? ' (required)' : '',
  ]);
  const lead = 'Runsheet fires these hooks. Where its reply hands one to you, do that before you go on.';
  return items.length > 0 ? [paragraph(lead), ...list(items)] : [];
}

function reportNotes({ steps }: RunPlan): StepNotes {
  function report({ node, number }: PlannedStep, decides: boolean): Block[] {
    const step = steps[number];
    if (!step || isEnd(node) || isDecision(node) !== decides) return [];
    const words = code(`${step.word}${step.needsOutput ? " --output 'RESULT'" : ''}`);
    return [
      decides ? paragraph('Once decided, report ', words, ' with its branch.') : paragraph('Report ', words, '.'),
    ];
  }

  return {
    // A decision's text leads straight into its list of branches.
    before: (step) => report(step, true),
    after: (step) => report(step, false),
    choice({ number }, port) {
      const exit = steps[number]?.exits.find((one) => one.port === port);
      return exit ? [' (', code(`--branch ${exit.word}`), ')'] : [];
    },
  };
}
