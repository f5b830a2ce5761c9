import { onNode } from '../workflow/checks/context.ts';
import type { Workflow } from '../workflow/document.ts';
import { isTracked } from '../workflow/hooks.ts';
import { unreviewedTexts } from '../workflow/mcp/server-text.ts';
import { isReadOnly, toolsOf } from '../workflow/mcp/tools.ts';
import { actionOf, asksUser, type KnownNode, libraryReferenceOf, textsOf } from '../workflow/node.ts';
import { isVerbatim } from '../workflow/opened.ts';
import { type Finding, finding, type Problem } from '../workflow/problem.ts';
import { attachesFile, usesArguments } from './markdown/preprocessing.ts';
import type { RenderedFlow } from './sections.ts';
import { extraFrontmatter, hasShellHooks, unlessDefault } from './settings.ts';
import type { Target } from './targets.ts';

/** What the target cannot express, and what was left out. */
export function exportWarnings(workflow: Workflow, flows: RenderedFlow[], target: Target): Problem[] {
  // A tracked export ignores the fork setting.
  const isForked =
    Boolean(target.takesSettings) && workflow.slashCommandOptions?.context === 'fork' && !isTracked(workflow);
  // A sub-flow that is set up in two ways is rendered twice, and counts once.
  const byFlow = new Map(flows.map(({ plan, sections }) => [plan.flowId, sections]));
  const stepProblems: Problem[] = [];
  for (const [flowId, sections] of byFlow) {
    const inSubFlow = flowId !== undefined;
    // Only a target that has agent files is sure to run a sub-flow in a sub-agent.
    const inSubAgent = inSubFlow && target.agentsFolder !== undefined;
    for (const { node, warnings = [] } of sections) {
      const findings = [...warnings, ...askingWarnings(node, { isForked, inSubAgent }), ...stepWarnings(node, target)];
      for (const found of findings) {
        const problem = onNode(node, found);
        stepProblems.push(inSubFlow ? { ...problem, flowId } : problem);
      }
    }
  }
  return [
    ...settingWarnings(workflow, target),
    ...descriptionWarnings(workflow, target),
    ...pluginWarnings(workflow, target),
    ...stepProblems,
  ];
}

function* settingWarnings(workflow: Workflow, target: Target): Iterable<Finding> {
  // An opened skill keeps its author's frontmatter with all of its settings, if the target writes frontmatter at all.
  if (isVerbatim(workflow) && target.frontmatter) return;
  const options = workflow.slashCommandOptions ?? {};
  const settings = Object.entries({
    model: unlessDefault(options.model),
    'forked context': unlessDefault(options.context),
    'allowed tools': options.allowedTools,
    'argument hint': options.argumentHint,
    'start by the user only': options.disableModelInvocation,
    'shell hooks': hasShellHooks(workflow),
  }).flatMap(([name, value]) => (value ? [name] : []));
  if (!target.takesSettings && settings.length > 0) yield finding('EXPORT_UNSUPPORTED.settings', { settings });
  const { leftOut } = extraFrontmatter(workflow, target);
  if (leftOut.length > 0) yield finding('EXPORT_UNSUPPORTED.frontmatter', { keys: leftOut });
  if (options.keepSubstitutions && !target.preprocesses) yield finding('EXPORT_UNSUPPORTED.substitutions');
}

function* descriptionWarnings(workflow: Workflow, target: Target): Iterable<Finding> {
  const max = target.frontmatter?.maxDescription ?? Infinity;
  if ((workflow.description ?? '').length > max) {
    yield finding('EXPORT_UNSUPPORTED.description', { max });
  }
}

/**
 * Warns if a workflow that was opened from a skill or command uses `CLAUDE_PLUGIN_ROOT`, and the target is no plugin.
 * Opening attaches the files under that folder, and only a plugin can ship them.
 */
function* pluginWarnings({ opened, instructions = '', nodes }: Workflow, target: Target): Iterable<Finding> {
  if (!opened || target.plugin !== undefined) return;
  const texts = [instructions, ...nodes.flatMap(textsOf)];
  if (texts.some((text) => text.includes('CLAUDE_PLUGIN_ROOT'))) yield finding('EXPORT_UNSUPPORTED.pluginRoot');
}

/** Warns of a step that has to ask the user, in a place where it cannot. */
function* askingWarnings(
  node: KnownNode,
  { isForked, inSubAgent }: { isForked: boolean; inSubAgent: boolean },
): Iterable<Finding> {
  const action = actionOf(node);
  const needsConfirmation = action?.mode === 'fullNaturalLanguage' && !toolsOf(action).every(isReadOnly);
  if (isForked && (needsConfirmation || asksUser(node))) {
    yield finding('EXPORT_UNSUPPORTED.askInFork');
  } else if (inSubAgent && needsConfirmation) {
    yield finding('EXPORT_UNSUPPORTED.confirmInSubFlow');
  }
}

/** Warns of what a step needs and the export lacks, such as a skill that is not included. */
function* stepWarnings(node: KnownNode, target: Target): Iterable<Finding> {
  const action = actionOf(node);
  const { runsInOtherProjects } = target;
  const external = runsInOtherProjects ? libraryReferenceOf(node) : undefined;
  if (external) yield finding('EXPORT_UNSUPPORTED.borrowed', { kind: external.kind, name: external.name });
  if (!target.takesSettings && action?.preApprovedTools?.length) {
    yield finding('EXPORT_UNSUPPORTED.preApproval');
  }
  const needsPreprocessing = (text: string): boolean => usesArguments(text) || attachesFile(text);
  // In an MCP step, `$ARGUMENTS` and `@path` are plain text in every target.
  if (!target.preprocesses && !action && textsOf(node).some(needsPreprocessing)) {
    yield finding('EXPORT_UNSUPPORTED.arguments');
  }
  const unreviewed = action ? unreviewedTexts(action) : [];
  const tools = [...new Set(unreviewed.map(({ toolName }) => toolName))];
  if (tools.length > 0) yield finding('EXPORT_DESCRIPTION_LEFT_OUT', { tools });
}
