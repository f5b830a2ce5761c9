import { isGuarded } from '../../engine/guard.ts';
import { exitsOf, isAutomatic, needsBranch, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { isLastBeforeEnd } from '../../engine/unordered.ts';
import { destinationOf } from '../../workflow/attachments.ts';
import type { Attachment, Workflow } from '../../workflow/document.ts';
import { enabledHooks, isCalledByRunsheet, isTracked } from '../../workflow/hooks.ts';
import { asksUser, skillRunBy, startsAgent, subFlowIdOf, type WorkflowNode } from '../../workflow/node.ts';
import { type Finding, finding } from '../../workflow/problem.ts';
import { readRule } from '../../workflow/tool-patterns.ts';
import { groupBy } from '../../workflow/values.ts';
import { attachmentPath } from '../attachments.ts';
import { shellWord } from '../markdown/escape.ts';
import { type ExportFile, jsonFile } from '../markdown/print.ts';
import { type Block, code, heading, type Inline, list, paragraph, text } from '../markdown/tree.ts';
import { splitRules } from '../permissions.ts';
import type { Plan, PlannedStep } from '../plan.ts';
import type { StepNotes } from '../sections.ts';
import { unlessDefault } from '../settings.ts';
import { entryPath, SKILL_PLAN_FILE, type Target, TRACKED_FOLDER } from '../targets.ts';
import { HEADINGS, REPORTS, say } from '../wording.ts';
import { claudeHooksOf, pluginFiles } from './claude-hooks.ts';
import { describeTrigger, narrowedAction, type TrackingParts } from './parts.ts';
import { outputFlag } from './report-words.ts';
import { runPlanOf } from './run-plan.ts';

/** Step reports and Claude Code's hooks, for a workflow that has hooks or tracking. */
export function trackingOf(workflow: Workflow, plan: Plan, name: string, target: Target): TrackingParts | undefined {
  if (!isTracked(workflow)) return undefined;
  const runPlan = runPlanOf(workflow, plan, name);
  const isPlanInSkill = target.travels || target.sideFiles;
  function planFile(path: string, pathOf: (file: Attachment) => string): ExportFile {
    const files = workflow.attachments?.map((file) => [file.name, pathOf(file)]);
    return jsonFile(path, { ...runPlan, files: files && Object.fromEntries(files) });
  }
  return {
    blocks: [
      ...reportingBlocks(
        runPlan,
        target,
        plan.steps.some(({ node }) => delegates(node)),
      ),
      ...mcpHookList(workflow, plan),
    ],
    notes: reportNotes(runPlan),
    actions: enabledHooks(workflow).flatMap((hook) => (isCalledByRunsheet(hook) ? [] : [narrowedAction(hook)])),
    claudeHooks: (allowed) => claudeHooksOf(runPlan, allowed),
    files: [
      ...(isPlanInSkill
        ? []
        : [planFile(`${TRACKED_FOLDER}/${name}.json`, (file) => attachmentPath(file, target, name))]),
      ...(target.sideFiles
        ? [planFile(entryPath(target, name).replace(/[^/]+$/, SKILL_PLAN_FILE), destinationOf)]
        : []),
      ...pluginFiles(target),
    ],
    problems: [...settingWarnings(workflow, plan)],
  };
}

/** A skill or a sub-flow may fail on its own terms, and the agent must then report that. */
const delegates = (node: WorkflowNode): boolean => skillRunBy(node) !== undefined || subFlowIdOf(node) !== undefined;

function* settingWarnings({ slashCommandOptions: options = {} }: Workflow, { steps }: Plan): Iterable<Finding> {
  if (unlessDefault(options.context)) yield finding('EXPORT_UNSUPPORTED.trackedFork');
  // Claude Code drops a skill's settings when a turn ends, and our hooks can restore only some of them.
  const pause = steps.find(({ node }) => asksUser(node) || startsAgent(node));
  const model = unlessDefault(options.model) && options.model !== 'inherit' ? [`the model ${options.model}`] : [];
  const rules = splitRules(options.allowedTools).filter((rule) => !readRule(rule));
  const settings = [...model, ...rules.map((rule) => `the allowed tool ${rule}`)];
  if (pause && settings.length > 0) yield finding('EXPORT_SETTING_LAPSES', { settings, step: pause.title });
}

function reportingBlocks(plan: RunPlan, { plugin }: Target, hasCalls: boolean): Block[] {
  const { name, inputs, steps } = plan;
  const command = (rest: string): Block => ({
    type: 'command',
    text: `runsheet step ${name}.\${CLAUDE_SESSION_ID} ${rest}`,
  });
  const given = inputs.map((input) => ` --input ${input.name}='VALUE'`).join('');
  const rules: (Inline[] | false)[] = [
    ['Run each report by itself in your shell, never in a sub-agent. If it goes to the background, wait for it.'],
    ["Put values in single quotes. For a quote inside one, write `'\\''` in Bash and `''` in PowerShell."],
    (hasCalls || steps.some((step) => step.failure && !isAutomatic(step))) && [
      "If a step fails, report it with `--failed --reason 'WHY'`.",
    ],
    steps.some(({ loop, forEach }) => loop || forEach) && [
      "When Runsheet's reply gives a report with `--visit`, include that flag, so that the report counts only once.",
    ],
    ['To end your turn with a question for the user, first report the current step with `--wait`.'],
    ["If the user cancels the workflow, report that step with `--cancel --reason 'WHY'`."],
  ];
  return [
    heading(2, HEADINGS.reports),
    paragraph(`Before anything else, run this${given && ', leaving out any input that has no value'}:`),
    // Claude Code's hooks also give the plugin's folder, but they may be switched off.
    command(`start${plugin ? ` --skill "\${CLAUDE_SKILL_DIR}"` : ''}${given}`),
    ...(steps[0]?.carries && !plan.byTitle ? [paragraph('If you can decide step 1 at once, add its branch.')] : []),
    paragraph(
      isGuarded(plan)
        ? 'If `runsheet` is not found, stop, and tell the user that this workflow needs Runsheet on the PATH. '
        : 'If `runsheet` is not found, tell the user that this run is not tracked and fires no hooks. Then do the steps with no reports, and do yourself what they leave to Runsheet. ',
      plan.byTitle
        ? 'Otherwise follow the text below as it is written. Where it says to report a name, run this and do as it replies:'
        : 'Otherwise report each step as soon as you have finished it, by the name that the step gives:',
    ),
    command('NAME'),
    ...list(rules.filter((rule) => rule !== false)),
  ];
}

function mcpHookList(workflow: Workflow, plan: Plan): Block[] {
  const items = enabledHooks(workflow).map((hook): Inline[] => [
    text(describeTrigger(hook, workflow, plan)),
    ': ',
    text(hook.name),
    hook.required ? ' (required)' : '',
  ]);
  const lead = 'Runsheet fires these hooks. If its reply asks you to do one, do it before you continue.';
  return items.length > 0 ? [paragraph(lead), ...list(items)] : [];
}

function reportNotes(plan: RunPlan): StepNotes {
  const { steps } = plan;
  const incomingWires = groupBy(
    steps.flatMap((from) => exitsOf(from).flatMap((exit) => exit.to.map(({ step }) => ({ from, exit, step })))),
    ({ step }) => step,
  );
  const isAlwaysBatched = ({ id }: RunStep): boolean =>
    incomingWires.get(id)?.every(({ from, exit }) => from.carries && from !== steps[0] && exit !== from.failure) ??
    false;
  const parallel = new Set(steps.flatMap(({ forEach, exits }) => (forEach?.parallel && exits[0]?.to[0]?.step) || []));

  function report({ number }: PlannedStep, isLast: boolean): Block[] {
    const step = steps[number];
    if (!step || step.unreported || step.exits.length === 0 || isAutomatic(step) || isAlwaysBatched(step)) return [];
    // A report that names a branch follows the choice.
    if (isLast !== Boolean(needsBranch(step) || step.carries)) return [];
    const isParallel = parallel.has(step.id);
    const words = code(`${step.word}${isParallel ? ' --item NUMBER' : ''}${outputFlag(step)}`);
    if (needsBranch(step)) return [paragraph(...say(REPORTS.branch, words))];
    if (step.carries) return [paragraph(...say(REPORTS.batched, words))];
    if (step.unordered && !isParallel) {
      return [paragraph(...say(isLastBeforeEnd(plan, step) ? REPORTS.atTheEnd : REPORTS.inPassing, words))];
    }
    return [paragraph(...say(isParallel ? REPORTS.each : REPORTS.plain, words))];
  }

  return {
    before: () => [],
    after: (step) => report(step, false),
    last: (step) => report(step, true),
    choice({ number }, port) {
      const step = steps[number];
      const exit = step && needsBranch(step) ? step.exits.find((one) => one.port === port) : undefined;
      return exit ? say(REPORTS.choice, code(`--branch ${shellWord(exit.word)}`)) : [];
    },
  };
}
