import { isGuarded } from '../../engine/guard.ts';
import { isAutomatic, isEnd, type RunPlan } from '../../engine/plan.ts';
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
import { pathBeside } from '../file-names.ts';
import { type ExportFile, jsonFile } from '../markdown/print.ts';
import { type Block, heading, type Inline, list, paragraph, text } from '../markdown/tree.ts';
import { sideFile } from '../outline.ts';
import { splitRules } from '../permissions.ts';
import type { Plan } from '../plan.ts';
import { unlessDefault } from '../settings.ts';
import { entryPath, SKILL_PLAN_FILE, type Target, TRACKED_FOLDER } from '../targets.ts';
import { HEADINGS, REPORT_RULES, REPORTS, words } from '../wording.ts';
import { claudeHooksOf, pluginFiles } from './claude-hooks.ts';
import { describeTrigger, narrowedAction, type TrackingParts } from './parts.ts';
import { reportNotes } from './report-notes.ts';
import { outputFlag } from './report-words.ts';
import { runPlanOf } from './run-plan.ts';
import { writtenMcpHooks } from './written.ts';

const WRITTEN_HOOKS_FILE = 'runsheet-hooks.md';

/** Step reports and Claude Code's hooks, for a workflow that has hooks or tracking. */
export function trackingOf(workflow: Workflow, plan: Plan, name: string, target: Target): TrackingParts | undefined {
  if (!isTracked(workflow)) return undefined;
  const runPlan = runPlanOf(workflow, plan, name);
  const hookFiles = target.takesSettings ? pluginFiles(target) : writtenHooksFile(workflow, plan, target, name);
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
    files: [...planFiles(workflow, runPlan, target), ...hookFiles],
    problems: target.takesSettings ? [...settingWarnings(workflow, plan)] : [],
  };
}

/**
 * Returns the file of the run plan. For a skill it goes beside SKILL.md. A command has no folder of its own, so its
 * plan goes into `TRACKED_FOLDER`.
 */
function planFiles({ attachments }: Workflow, runPlan: RunPlan, target: Target): ExportFile[] {
  const { name } = runPlan;
  function planFile(path: string, pathOf: (file: Attachment) => string): ExportFile {
    const files = attachments?.map((file) => [file.name, pathOf(file)]);
    return jsonFile(path, { ...runPlan, files: files && Object.fromEntries(files) });
  }
  if (target.sideFiles) return [planFile(pathBeside(entryPath(target, name), SKILL_PLAN_FILE), destinationOf)];
  return [planFile(`${TRACKED_FOLDER}/${name}.json`, (file) => attachmentPath(file, target, name))];
}

/** Many agents that read an Agent Skill have no hooks for Runsheet, so the MCP hooks are also written out for them. */
function writtenHooksFile(workflow: Workflow, plan: Plan, target: Target, name: string): ExportFile[] {
  const blocks = writtenMcpHooks(workflow, plan, target)?.blocks ?? [];
  return blocks.length > 0 ? [sideFile(entryPath(target, name), WRITTEN_HOOKS_FILE, blocks)] : [];
}

/**
 * Whether a step runs a skill, a sub-flow or another workflow. Any of these can fail, and the agent must then report
 * it.
 */
const delegates = (node: WorkflowNode): boolean =>
  skillRunBy(node) !== undefined || subFlowIdOf(node) !== undefined || isWorkflowCall(node);

/** Warns of the settings that a tracked run ignores, or loses at the first step that may end the agent's turn. */
function* settingWarnings({ slashCommandOptions: options = {} }: Workflow, { steps }: Plan): Iterable<Finding> {
  if (unlessDefault(options.context)) yield finding('EXPORT_UNSUPPORTED.trackedFork');
  // Claude Code drops a skill's settings when a turn ends, and our hooks can restore only some of them.
  const pause = steps.find(({ node }) => asksUser(node) || startsAgent(node));
  const hasOwnModel = unlessDefault(options.model) && options.model !== 'inherit';
  const unrestoredRules = splitRules(options.allowedTools).filter((rule) => !readRule(rule));
  const settings = unrestoredRules.map((rule) => `the allowed tool ${rule}`);
  if (hasOwnModel) settings.unshift(`the model ${options.model}`);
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
    const example = steps.slice(1).find((step) => !isAutomatic(step) && !isEnd(step));
    return [words(REPORT_RULES.unfinished, example?.word ?? 'start')];
  }
  const hasFailurePath = steps.some((step) => step.failure && !isAutomatic(step));
  return hasFailurePath || nodes.some(delegates) ? [REPORT_RULES.failed] : [];
}

/** The rules that tell the agent how to report. A rule that cannot apply to this workflow is left out. */
function reportRules(runPlan: RunPlan, plan: Plan, target: Target): string[] {
  const { inputs, steps } = runPlan;
  const nodes = plan.steps.map(({ node }) => node);
  // An opened skill's own text may ask for sub-agents.
  const mayUseSubAgents = plan.byTitle || nodes.some((node) => startsAgent(node) || delegates(node));
  const hasEnvironment = steps.some(({ command }) => Object.keys(command?.env ?? {}).length > 0);
  const stepsWithOutput = steps.filter((step) => outputFlag(step) !== '');
  const hasQuotedValues = inputs.length > 0 || hasEnvironment || stepsWithOutput.length > 0;
  // Questions do not count, because an answer is short, and the skill may not show an `--output` for it at all.
  const mayHaveLongOutput = stepsWithOutput.some(({ question }) => question === undefined);

  const rules: string[] = [];
  if (plan.byTitle) rules.push(REPORT_RULES.asWritten);
  rules.push(mayUseSubAgents ? REPORT_RULES.aloneInMainAgent : REPORT_RULES.alone);
  if (hasQuotedValues) rules.push(REPORT_RULES.quotes);
  if (mayHaveLongOutput) rules.push(REPORT_RULES.longOutput);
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
