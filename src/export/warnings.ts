import { onNode } from '../workflow/checks/context.ts';
import type { Workflow } from '../workflow/document.ts';
import { isTracked } from '../workflow/hooks.ts';
import { unreviewedTexts } from '../workflow/mcp/server-text.ts';
import { isReadOnly, toolsOf } from '../workflow/mcp/tools.ts';
import { type KnownNode, textsOf } from '../workflow/node.ts';
import { type Finding, type Problem, warning } from '../workflow/problem.ts';
import { attachesFile, usesArguments } from './markdown/preprocessing.ts';
import type { Plan } from './plan.ts';
import { chosen, hasShellHooks, MAX_STANDARD_DESCRIPTION } from './settings.ts';
import { TARGETS, type Target } from './targets.ts';

const unsupported = (message: string): Finding => warning('EXPORT_UNSUPPORTED', message);

/** What the target cannot express, and what was left out. */
export function exportWarnings(workflow: Workflow, plans: Plan[], target: Target, trustShellHooks: boolean): Problem[] {
  const problems: Problem[] = [...(target.claudeCode ? [] : settingsOutsideClaude(workflow, target))];
  if (target.claudeCode && hasShellHooks(workflow) && !trustShellHooks) {
    const remedy = 'Read them, then allow them with runsheet trust FILE.';
    problems.push(warning('EXPORT_HOOKS_UNTRUSTED', `The workflow's shell hooks are left out. ${remedy}`));
  }
  const isForked = workflow.slashCommandOptions?.context === 'fork' && !isTracked(workflow);
  for (const { flowId, steps } of plans) {
    for (const { node } of steps) {
      const findings = target.claudeCode ? inClaude(node, isForked, flowId !== undefined) : outsideClaude(node);
      for (const finding of [...findings, ...textLeftOut(node)]) {
        problems.push({ ...onNode(node, finding), ...(flowId !== undefined && { flowId }) });
      }
    }
  }
  return problems;
}

function* settingsOutsideClaude(workflow: Workflow, target: Target): Iterable<Finding> {
  const options = workflow.slashCommandOptions ?? {};
  const settings = Object.entries({
    model: chosen(options.model),
    'forked context': chosen(options.context),
    'allowed tools': options.allowedTools,
    'argument hint': options.argumentHint,
    'start by the user only': options.disableModelInvocation,
    'shell hooks': hasShellHooks(workflow),
  }).flatMap(([name, value]) => (value ? [name] : []));
  if (settings.length > 0) {
    yield unsupported(`Only a Claude Code target has these settings, so they are left out: ${settings.join(', ')}.`);
  }
  if (target === TARGETS['agent-skill'] && [...(workflow.description ?? '')].length > MAX_STANDARD_DESCRIPTION) {
    yield unsupported(`The description is cut to the standard's ${MAX_STANDARD_DESCRIPTION} characters. Shorten it.`);
  }
}

function* outsideClaude(node: KnownNode): Iterable<Finding> {
  if (node.type === 'subAgent' || node.type === 'subAgentFlow') {
    yield unsupported(
      'This target defines no agents. The work is written out, with no model or tool limits of its own.',
    );
  } else if (node.type === 'branchSession') {
    yield unsupported('Only Claude Code branches a session, so the user is asked to work in a separate one.');
  } else if (node.type === 'skill') {
    yield unsupported(`The skill "${node.data.name}" is not included. Install it for the agent that runs this.`);
  } else if (node.type === 'mcp' && node.data.preApprovedTools?.length) {
    yield unsupported('This target cannot pre-approve tools, so the agent may ask for permission.');
  }
  if (node.type !== 'mcp' && textsOf(node).some((text) => usesArguments(text) || attachesFile(text))) {
    yield unsupported('Only Claude Code fills in $ARGUMENTS and attaches @path. Here the agent must look them up.');
  }
}

function* inClaude(node: KnownNode, isForked: boolean, inSubFlow: boolean): Iterable<Finding> {
  const confirms =
    node.type === 'mcp' && node.data.mode === 'fullNaturalLanguage' && !toolsOf(node.data).every(isReadOnly);
  if (isForked && (confirms || node.type === 'askUserQuestion' || node.type === 'branchSession')) {
    yield unsupported("A forked context cannot ask the user. Turn it off in the workflow's settings.");
  } else if (inSubFlow && confirms) {
    yield unsupported(
      'A sub-agent cannot ask the user to confirm a tool that may write. Move this step to the main flow.',
    );
  }
}

function* textLeftOut(node: KnownNode): Iterable<Finding> {
  if (node.type !== 'mcp') return;
  const leftOut = unreviewedTexts(node.data);
  if (leftOut.length === 0) return;
  const tools = [...new Set(leftOut.map(({ toolName }) => toolName))].join(', ');
  yield warning(
    'EXPORT_DESCRIPTION_LEFT_OUT',
    `The server's text about ${tools} gives orders or hides characters, and is left out. Accept or rewrite it in the MCP wizard.`,
  );
}
