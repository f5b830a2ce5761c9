import { onNode } from '../workflow/checks/context.ts';
import type { Workflow } from '../workflow/document.ts';
import { isTracked } from '../workflow/hooks.ts';
import { unreviewedTexts } from '../workflow/mcp/server-text.ts';
import { isReadOnly, toolsOf } from '../workflow/mcp/tools.ts';
import { actionOf, asksUser, type KnownNode, textsOf } from '../workflow/node.ts';
import { type Finding, type Problem, warning } from '../workflow/problem.ts';
import { attachesFile, usesArguments } from './markdown/preprocessing.ts';
import type { RenderedFlow } from './sections.ts';
import { chosen, hasShellHooks } from './settings.ts';
import type { Target } from './targets.ts';

const unsupported = (message: string): Finding => warning('EXPORT_UNSUPPORTED', message);

/** What the target cannot express, and what was left out. */
export function exportWarnings(
  workflow: Workflow,
  flows: RenderedFlow[],
  target: Target,
  trustShellHooks: boolean,
): Problem[] {
  const isForked =
    Boolean(target.takesSettings) && workflow.slashCommandOptions?.context === 'fork' && !isTracked(workflow);
  // A sub-flow that is set up in two ways is rendered twice, and counts once.
  const byFlow = new Map(flows.map(({ plan, sections }) => [plan.flowId, sections]));
  const ofSteps = [...byFlow].flatMap(([flowId, sections]) =>
    sections.flatMap(({ node, warnings = [] }) =>
      [...warnings, ...stepWarnings(node, target, isForked, flowId !== undefined)].map((finding) => ({
        ...onNode(node, finding),
        ...(flowId !== undefined && { flowId }),
      })),
    ),
  );
  return [...settingWarnings(workflow, target, trustShellHooks), ...ofSteps];
}

function* settingWarnings(workflow: Workflow, target: Target, trustShellHooks: boolean): Iterable<Finding> {
  const options = workflow.slashCommandOptions ?? {};
  const settings = Object.entries({
    model: chosen(options.model),
    'forked context': chosen(options.context),
    'allowed tools': options.allowedTools,
    'argument hint': options.argumentHint,
    'start by the user only': options.disableModelInvocation,
    'shell hooks': hasShellHooks(workflow),
  }).flatMap(([name, value]) => (value ? [name] : []));
  if (!target.takesSettings && settings.length > 0) {
    yield unsupported(`Only a Claude Code target has these settings, so they are left out: ${settings.join(', ')}.`);
  } else if (hasShellHooks(workflow) && !trustShellHooks) {
    yield warning(
      'EXPORT_HOOKS_UNTRUSTED',
      `The workflow's shell hooks are left out. Read them, then allow them with runsheet trust FILE.`,
    );
  }
  const limit = target.frontmatter?.maxDescription ?? Infinity;
  if ([...(workflow.description ?? '')].length > limit) {
    yield unsupported(`The description is cut to the standard's ${limit} characters. Shorten it.`);
  }
}

/** What follows from a step's capabilities, whatever its kind. */
function* stepWarnings(node: KnownNode, target: Target, isForked: boolean, inSubFlow: boolean): Iterable<Finding> {
  const action = actionOf(node);
  const confirms = action?.mode === 'fullNaturalLanguage' && !toolsOf(action).every(isReadOnly);
  if (isForked && (confirms || asksUser(node))) {
    yield unsupported("A forked context cannot ask the user. Turn it off in the workflow's settings.");
  } else if (confirms && inSubFlow && target.agentsFolder) {
    yield unsupported(
      'A sub-agent cannot ask the user to confirm a tool that may write. Move this step to the main flow.',
    );
  }
  if (!target.takesSettings && action?.preApprovedTools?.length) {
    yield unsupported('This target cannot pre-approve tools, so the agent may ask for permission.');
  }
  if (!target.preprocesses && !action && textsOf(node).some((text) => usesArguments(text) || attachesFile(text))) {
    yield unsupported('Only Claude Code fills in $ARGUMENTS and attaches @path. Here the agent must look them up.');
  }
  const tools = [...new Set(action && unreviewedTexts(action).map(({ toolName }) => toolName))];
  if (tools.length > 0) {
    yield warning(
      'EXPORT_DESCRIPTION_LEFT_OUT',
      `The server's text about ${tools.join(', ')} gives orders or hides characters, and is left out. Accept or rewrite it in the MCP wizard.`,
    );
  }
}
