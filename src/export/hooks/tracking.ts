import { isGuarded } from '../../engine/guard.ts';
import { exitsOf, hasCondition, isAutomatic, needsBranch, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { needsReport } from '../../engine/straight-runs.ts';
import { isLastBeforeEnd } from '../../engine/unordered.ts';
import { destinationOf } from '../../workflow/attachments.ts';
import type { Attachment, Workflow } from '../../workflow/document.ts';
import { enabledHooks, isCalledByRunsheet, isTracked } from '../../workflow/hooks.ts';
import {
  asksUser,
  isWorkflowCall,
  skillRunBy,
  startsAgent,
  subFlowIdOf,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { type Finding, finding } from '../../workflow/problem.ts';
import { readRule } from '../../workflow/tool-patterns.ts';
import { attachmentPath } from '../attachments.ts';
import { shellWord } from '../markdown/escape.ts';
import { type ExportFile, jsonFile } from '../markdown/print.ts';
import { type Block, code, heading, type Inline, list, paragraph, text } from '../markdown/tree.ts';
import { sideFile } from '../outline.ts';
import { splitRules } from '../permissions.ts';
import type { Plan } from '../plan.ts';
import type { StepNotes } from '../sections.ts';
import { unlessDefault } from '../settings.ts';
import { entryPath, SKILL_PLAN_FILE, type Target, TRACKED_FOLDER } from '../targets.ts';
import { HEADINGS, REPORT_RULES, REPORTS, say, words } from '../wording.ts';
import { claudeHooksOf, pluginFiles } from './claude-hooks.ts';
import { describeTrigger, narrowedAction, type TrackingParts } from './parts.ts';
import { outputFlag } from './report-words.ts';
import { runPlanOf } from './run-plan.ts';
import { writtenMcpHooks } from './written.ts';

const WRITTEN_HOOKS_FILE = 'runsheet-hooks.md';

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
      heading(2, HEADINGS.reports),
      ...startBlocks(runPlan, workflow, target),
      ...list(reportRules(runPlan, plan, target).map((rule) => [rule])),
      ...mcpHookList(workflow, plan),
    ],
    notes: reportNotes(runPlan, target),
    actions: enabledHooks(workflow).flatMap((hook) => (isCalledByRunsheet(hook) ? [] : [narrowedAction(hook)])),
    claudeHooks: target.takesSettings ? (allowed) => claudeHooksOf(runPlan, allowed) : undefined,
    files: [
      ...(isPlanInSkill
        ? []
        : [planFile(`${TRACKED_FOLDER}/${name}.json`, (file) => attachmentPath(file, target, name))]),
      ...(target.sideFiles
        ? [planFile(entryPath(target, name).replace(/[^/]+$/, SKILL_PLAN_FILE), destinationOf)]
        : []),
      ...(target.takesSettings ? pluginFiles(target) : writtenHooksFile(workflow, plan, target, name)),
    ],
    problems: target.takesSettings ? [...settingWarnings(workflow, plan)] : [],
  };
}

/** Many agents that read an Agent Skill have no hooks for Runsheet, so the MCP hooks are also written out for them. */
function writtenHooksFile(workflow: Workflow, plan: Plan, target: Target, name: string): ExportFile[] {
  const blocks = writtenMcpHooks(workflow, plan, target)?.blocks ?? [];
  return blocks.length > 0 ? [sideFile(entryPath(target, name), WRITTEN_HOOKS_FILE, blocks)] : [];
}

/** A skill, a sub-flow or a called workflow may fail on its own terms, and the agent must then report that. */
const delegates = (node: WorkflowNode): boolean =>
  skillRunBy(node) !== undefined || subFlowIdOf(node) !== undefined || isWorkflowCall(node);

function* settingWarnings({ slashCommandOptions: options = {} }: Workflow, { steps }: Plan): Iterable<Finding> {
  if (unlessDefault(options.context)) yield finding('EXPORT_UNSUPPORTED.trackedFork');
  // Claude Code drops a skill's settings when a turn ends, and our hooks can restore only some of them.
  const pause = steps.find(({ node }) => asksUser(node) || startsAgent(node));
  const model = unlessDefault(options.model) && options.model !== 'inherit' ? [`the model ${options.model}`] : [];
  const rules = splitRules(options.allowedTools).filter((rule) => !readRule(rule));
  const settings = [...model, ...rules.map((rule) => `the allowed tool ${rule}`)];
  if (pause && settings.length > 0) yield finding('EXPORT_SETTING_LAPSES', { settings, step: pause.title });
}

/** Says what to do on a machine that has no Runsheet. */
function withoutRunsheet(plan: RunPlan, { takesSettings }: Target): string {
  const lead = isGuarded(plan)
    ? 'If `runsheet` is not found, ask whether to continue without enforcement. If so,'
    : 'If `runsheet` is not found, tell the user that the run is not tracked. Then';
  const ownWork = plan.steps.some(isAutomatic) ? " and do Runsheet's steps yourself" : '';
  const aboutHooks = takesSettings
    ? ' Tell the user that no hook will fire.'
    : ` Do the hooks as \`${WRITTEN_HOOKS_FILE}\` says.`;
  const hooks = plan.hooks.length > 0 ? aboutHooks : '';
  return `${lead} skip reports${ownWork}.${hooks}`;
}

/** Says how to report a step that is not done. Returns no rule if Runsheet has no use for such a report. */
function unfinishedStepRules(runPlan: RunPlan, nodes: WorkflowNode[]): string[] {
  const { steps, hooks } = runPlan;
  if (isGuarded(runPlan) || hooks.length > 0) {
    // The agent must name the step that it is on, because a later one would count the steps before it as done.
    const example = steps.slice(1).find((step) => !isAutomatic(step) && step.exits.length > 0);
    return [words(REPORT_RULES.unfinished, example?.word ?? 'start')];
  }
  const hasFailurePath = steps.some((step) => step.failure && !isAutomatic(step));
  return hasFailurePath || nodes.some(delegates) ? [REPORT_RULES.failed] : [];
}

/** Only the rules that this workflow can come to need. */
function reportRules(runPlan: RunPlan, plan: Plan, target: Target): string[] {
  const { inputs, steps } = runPlan;
  const nodes = plan.steps.map(({ node }) => node);
  // An opened skill's own text may ask for sub-agents.
  const mayUseSubAgents = plan.byTitle || nodes.some((node) => startsAgent(node) || delegates(node));
  const hasEnvironment = steps.some(({ command }) => Object.keys(command?.env ?? {}).length > 0);
  const hasOutputs = steps.some((step) => outputFlag(step) !== '');
  const hasQuotedValues = inputs.length > 0 || hasEnvironment || hasOutputs;

  const rules: string[] = [];
  if (plan.byTitle) rules.push(REPORT_RULES.asWritten);
  rules.push(mayUseSubAgents ? REPORT_RULES.aloneInMainAgent : REPORT_RULES.alone);
  if (hasQuotedValues) rules.push(REPORT_RULES.quotes);
  if (hasOutputs) rules.push(REPORT_RULES.longOutput);
  rules.push(...unfinishedStepRules(runPlan, nodes), withoutRunsheet(runPlan, target));
  if (hasEnvironment) rules.push(REPORT_RULES.environment);
  return rules;
}

/** The command that starts a run. */
function startBlocks(plan: RunPlan, workflow: Workflow, target: Target): Block[] {
  const { name, inputs, steps } = plan;
  const inputFlags = inputs.map((input) => ` --input ${input.name}='VALUE'`).join('');
  const mayLackValue = workflow.inputs?.some(({ required }) => !required);
  // Claude Code's hooks also give the plugin's folder, but they may be switched off.
  const skillFlag = target.plugin ? ` --skill "\${CLAUDE_SKILL_DIR}"` : '';
  // Where the skill's text cannot hold the session's id, Runsheet finds that by itself.
  const run = target.preprocesses ? `${name}.\${CLAUDE_SESSION_ID}` : name;
  const blocks: Block[] = [
    paragraph(mayLackValue ? REPORTS.startWithGivenInputs : REPORTS.start),
    { type: 'command', text: `runsheet step ${run} start${skillFlag}${inputFlags}` },
  ];
  if (steps[0]?.carries && !plan.byTitle) blocks.push(paragraph(REPORTS.startWithBranch));
  return blocks;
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

/** The ids of the steps that are always reported together with the step before them. */
function alwaysBatchedSteps(steps: RunStep[]): Set<string> {
  const batched = new Set<string>();
  const reportedAlone = new Set<string>();
  for (const from of steps) {
    for (const exit of exitsOf(from)) {
      const isBatched = from.carries && from !== steps[0] && exit !== from.failure;
      const targets = isBatched ? batched : reportedAlone;
      for (const { step } of exit.to) targets.add(step);
    }
  }
  return new Set([...batched].filter((id) => !reportedAlone.has(id)));
}

/** The ids of the steps that a parallel for-each starts once for each item. */
function parallelSteps(steps: RunStep[]): Set<string> {
  const parallelLoops = steps.filter(({ forEach }) => forEach?.parallel);
  // The first exit of a for-each leads to its body.
  return new Set(parallelLoops.flatMap(({ exits }) => exits[0]?.to[0]?.step ?? []));
}

/** A report that names a branch is printed after the step's branches. */
const reportNamesBranch = (step: RunStep): boolean => Boolean(needsBranch(step) || step.carries);

/** The sentences that tell the agent how to report each step and each branch. */
function reportNotes(plan: RunPlan, target: Target): StepNotes {
  const { steps } = plan;
  const isAnswerSeen = ({ question }: RunStep): boolean => Boolean(question && target.questionTool);
  const batched = alwaysBatchedSteps(steps);
  const parallel = parallelSteps(steps);
  const ends = new Set(steps.filter(({ exits }) => exits.length === 0).map(({ id }) => id));

  const itemFlagOf = (step: RunStep): string => (parallel.has(step.id) ? ' --item NUMBER' : '');

  function phraseFor(step: RunStep): string {
    if (step.agentCall) return REPORTS.seenCall;
    // The reply before a question says how to report it, for the rare case that Runsheet does not see the answer.
    if (isAnswerSeen(step)) return REPORTS.answer;
    if (needsBranch(step)) return REPORTS.branch;
    if (step.carries) return REPORTS.batched;
    if (parallel.has(step.id)) return REPORTS.each;
    if (step.unordered) return isLastBeforeEnd(plan, step) ? REPORTS.atTheEnd : REPORTS.inPassing;
    const leadsOnlyToEnd = step.exits.flatMap(({ to }) => to).every((target) => ends.has(target.step));
    return leadsOnlyToEnd ? REPORTS.beforeAnswer : REPORTS.plain;
  }

  function reportOf(step: RunStep): Block[] {
    if (!needsReport(step) || batched.has(step.id)) return [];
    const report = code(`${step.word}${itemFlagOf(step)}${outputFlag(step)}`);
    return [paragraph(...say(phraseFor(step), report))];
  }

  return {
    before({ number }) {
      const step = steps[number];
      if (!step || !hasCondition(step)) return [];
      const skip = code(`${step.word}${itemFlagOf(step)} --skip`);
      if (!step.onlyIf?.judgedFirst) return [paragraph(...say(REPORTS.skip, skip))];
      return [paragraph(...say(REPORTS.beginOrSkip, code(`${step.word} --begin`), skip))];
    },
    after({ number }) {
      const step = steps[number];
      return step && !reportNamesBranch(step) ? reportOf(step) : [];
    },
    last({ number }) {
      const step = steps[number];
      return step && reportNamesBranch(step) ? reportOf(step) : [];
    },
    choice({ number }, port) {
      const step = steps[number];
      // The reply before a question lists its branches, for the rare case that it needs a report.
      if (!step || !needsBranch(step) || isAnswerSeen(step)) return [];
      const exit = step.exits.find((one) => one.port === port);
      return exit ? say(REPORTS.choice, code(`--branch ${shellWord(exit.word)}`)) : [];
    },
  };
}
