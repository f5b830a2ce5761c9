import { isGuarded } from '../../engine/guard.ts';
import { isAutomatic, isEnd, type RunPlan } from '../../engine/plan.ts';
import { hooksCalledByAgent } from '../../workflow/agent-actions.ts';
import { destinationOf } from '../../workflow/attachments.ts';
import type { Attachment, Workflow } from '../../workflow/document.ts';
import { enabledHooks, isTracked } from '../../workflow/hooks.ts';
import {
  asksUser,
  isWorkflowCall,
  skillRunBy,
  startsAgent,
  subFlowIdOf,
  type WorkflowNode,
} from '../../workflow/node.ts';
import { type Finding, finding } from '../../workflow/problem.ts';
import { parsePermissionRule } from '../../workflow/tool-patterns.ts';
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
import { describeTrigger, narrowedAction, type ReportAndHookParts } from './parts.ts';
import { reportNotes } from './report-notes.ts';
import { outputFlag } from './report-words.ts';
import { runPlanOf } from './run-plan.ts';
import { writtenMcpHooks } from './written.ts';

const WRITTEN_HOOKS_FILE = 'runsheet-hooks.md';

/** Step reports and Claude Code's hooks, for a workflow that has hooks or tracking. */
export function trackingOf(
  workflow: Workflow,
  plan: Plan,
  name: string,
  target: Target,
): ReportAndHookParts | undefined {
  if (!isTracked(workflow)) return undefined;
  const runPlan = runPlanOf(workflow, plan, name);
  // The agent makes the calls of these hooks itself, so the export must ask for permission for their actions.
  const agentHooks = hooksCalledByAgent(workflow);
  const common = {
    blocks: [
      heading(2, HEADINGS.reports),
      ...startBlocks(runPlan, workflow, target),
      ...list(reportRules(runPlan, plan, target).map((rule) => [rule])),
      ...mcpHookList(workflow, plan),
    ],
    notes: reportNotes(runPlan, target),
    actions: agentHooks.map(narrowedAction),
  };
  const planFile = planFileOf(workflow, runPlan, target);
  // Such a target takes no settings in its frontmatter, so the warnings about those settings do not apply.
  if (!registersClaudeHooks(target)) {
    return { ...common, files: [planFile, ...writtenHooksFile(workflow, plan, target, name)], problems: [] };
  }
  return {
    ...common,
    claudeHooks: (allowedRules) => claudeHooksOf(runPlan, allowedRules),
    files: [planFile, ...pluginFiles(target)],
    problems: [...settingWarnings(workflow, plan)],
  };
}

/** Claude Code's hooks are among the settings in the frontmatter. */
const registersClaudeHooks = ({ takesSettings }: Target): boolean => takesSettings === true;

/**
 * Returns the file of the run plan. For a skill it goes beside SKILL.md. A command has no folder of its own, so its
 * plan goes into `TRACKED_FOLDER`.
 */
function planFileOf({ attachments }: Workflow, runPlan: RunPlan, target: Target): ExportFile {
  const { name } = runPlan;
  const isSkill = target.sideFiles;
  const path = isSkill ? pathBeside(entryPath(target, name), SKILL_PLAN_FILE) : `${TRACKED_FOLDER}/${name}.json`;
  // The path of an attached file starts at the skill's folder, or for a command at the project's root.
  const pathOf = (file: Attachment): string => (isSkill ? destinationOf(file) : attachmentPath(file, target, name));
  const files = attachments && Object.fromEntries(attachments.map((file) => [file.name, pathOf(file)]));
  return jsonFile(path, { ...runPlan, files });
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
const runsSkillOrFlow = (node: WorkflowNode): boolean =>
  skillRunBy(node) !== undefined || subFlowIdOf(node) !== undefined || isWorkflowCall(node);

/** Warns of the settings that a tracked run ignores, or loses at the first step that may end the agent's turn. */
function* settingWarnings({ slashCommandOptions: options = {} }: Workflow, { steps }: Plan): Iterable<Finding> {
  if (unlessDefault(options.context)) yield finding('EXPORT_UNSUPPORTED.trackedFork');
  // Claude Code drops a skill's settings when a turn ends, and our hooks can restore only some of them.
  const pause = steps.find(({ node }) => asksUser(node) || startsAgent(node));
  const hasOwnModel = unlessDefault(options.model) && options.model !== 'inherit';
  // Our hooks approve the rules that `parsePermissionRule` can read. Those on paths or domains are not among them.
  const unrestoredRules = splitRules(options.allowedTools).filter((rule) => !parsePermissionRule(rule));
  const settings = unrestoredRules.map((rule) => `the allowed tool ${rule}`);
  if (hasOwnModel) settings.unshift(`the model ${options.model}`);
  if (pause && settings.length > 0) yield finding('EXPORT_SETTING_LAPSES', { settings, step: pause.title });
}

/** Says what to do on a machine that has no Runsheet. */
function missingRunsheetRule(plan: RunPlan, target: Target): string {
  const lead = isGuarded(plan)
    ? 'If `runsheet` is not found, ask whether to continue without enforcement. If so,'
    : 'If `runsheet` is not found, tell the user that the run is not tracked. Then';
  const instruction = plan.steps.some(isAutomatic) ? "skip reports and do Runsheet's steps yourself." : 'skip reports.';
  const rule = `${lead} ${instruction}`;
  if (plan.hooks.length === 0) return rule;
  if (registersClaudeHooks(target)) return `${rule} Tell the user that no hook will fire.`;
  return `${rule} Do the hooks as \`${WRITTEN_HOOKS_FILE}\` says.`;
}

/** Says how to report a step that is not done. Returns no rule if Runsheet has no use for such a report. */
function unfinishedStepRules(runPlan: RunPlan, nodes: WorkflowNode[]): string[] {
  const { steps, hooks } = runPlan;
  // The guard refuses an early stop, and such a stop skips the optional hooks that are waiting. So the agent must be
  // able to say that it waits, has failed or was cancelled.
  if (isGuarded(runPlan) || hooks.length > 0) {
    // The rule's example names the agent's first step, or the start if the agent has no step to do.
    const stepsAfterStart = steps.slice(1);
    const firstAgentStep = stepsAfterStart.find((step) => !isAutomatic(step) && !isEnd(step));
    return [words(REPORT_RULES.unfinished, firstAgentStep?.word ?? 'start')];
  }
  // Otherwise only `--failed` is of use: to take a failure path, or to say that a skill or a flow has failed.
  const hasFailurePath = steps.some((step) => step.failure && !isAutomatic(step));
  return hasFailurePath || nodes.some(runsSkillOrFlow) ? [REPORT_RULES.failed] : [];
}

/** The rules that tell the agent how to report. A rule that cannot apply to this workflow is left out. */
function reportRules(runPlan: RunPlan, plan: Plan, target: Target): string[] {
  const { inputs, steps } = runPlan;
  const nodes = plan.steps.map(({ node }) => node);
  const isOpenedSkill = plan.byTitle;
  // An opened skill's own text may ask for sub-agents.
  const mayUseSubAgents = isOpenedSkill || nodes.some((node) => startsAgent(node) || runsSkillOrFlow(node));
  const hasEnvironment = steps.some(({ command }) => Object.keys(command?.env ?? {}).length > 0);
  const stepsWithOutput = steps.filter((step) => outputFlag(step) !== '');
  const hasQuotedValues = inputs.length > 0 || hasEnvironment || stepsWithOutput.length > 0;
  // Questions do not count, because an answer is short, and the skill may not show an `--output` for it at all.
  const mayHaveLongOutput = stepsWithOutput.some(({ question }) => question === undefined);

  const rules: string[] = [];
  if (isOpenedSkill) rules.push(REPORT_RULES.asWritten);
  rules.push(mayUseSubAgents ? REPORT_RULES.aloneInMainAgent : REPORT_RULES.alone);
  if (hasQuotedValues) rules.push(REPORT_RULES.quotes);
  if (mayHaveLongOutput) rules.push(REPORT_RULES.longOutput);
  rules.push(...unfinishedStepRules(runPlan, nodes), missingRunsheetRule(runPlan, target));
  if (hasEnvironment) rules.push(REPORT_RULES.environment);
  return rules;
}

/** The command that starts a run. */
function startBlocks(plan: RunPlan, workflow: Workflow, target: Target): Block[] {
  const { name, inputs, steps } = plan;
  const inputFlags = inputs.map((input) => ` --input ${input.name}='VALUE'`).join('');
  const mayLackValue = workflow.inputs?.some(({ required }) => !required);
  // `--skill` tells Runsheet where a plugin's plan is. Claude Code's hooks do so too, but they may be switched off.
  const skillFlag = target.plugin ? ` --skill "\${CLAUDE_SKILL_DIR}"` : '';
  // Where the skill's text cannot hold the session's id, Runsheet finds that by itself.
  const runName = target.preprocesses ? `${name}.\${CLAUDE_SESSION_ID}` : name;
  const blocks: Block[] = [
    paragraph(mayLackValue ? REPORTS.startWithGivenInputs : REPORTS.start),
    { type: 'command', text: `runsheet step ${runName} start${skillFlag}${inputFlags}` },
  ];
  const canIncludeFirstDecision = steps[0]?.carries;
  // The order of an opened skill's steps is only a guess, so its agent is not asked to decide the first one at once.
  const isOpenedSkill = plan.byTitle;
  if (canIncludeFirstDecision && !isOpenedSkill) blocks.push(paragraph(REPORTS.startWithBranch));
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
