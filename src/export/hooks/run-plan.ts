import { PROTOCOL, type RunExit, type RunMcpHook, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { defaultOf, type Workflow } from '../../workflow/document.ts';
import { groupOf } from '../../workflow/flows.ts';
import {
  callOf,
  DEFAULT_HOOK_TIMEOUT_SECONDS,
  enabledHooks,
  isCalledByRunsheet,
  isToolEvent,
  type McpHook,
  textsOfHook,
  toolExpression,
} from '../../workflow/hooks.ts';
import type { ToolSnapshot } from '../../workflow/mcp/action.ts';
import { callableName, isReadOnly, toolsOf } from '../../workflow/mcp/tools.ts';
import { asksUser, isGroup, portsOf, titleOf } from '../../workflow/node.ts';
import { findVariables } from '../../workflow/variables.ts';
import type { Plan, PlannedStep } from '../plan.ts';
import { narrowedAction } from './parts.ts';

/** The agent types these into a shell, so anything but a plain word gives way to its number. */
const wordFor = (name: string, number: number): string =>
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,99}$/u.test(name) && !/^\d+$/.test(name) ? name : String(number);

export function runPlanOf(workflow: Workflow, { steps }: Plan, name: string): RunPlan {
  const hooks = enabledHooks(workflow);
  const used = new Set(
    hooks
      .flatMap(textsOfHook)
      .flatMap(findVariables)
      .map(({ path }) => path),
  );
  const idOf = (number: number): string => steps[number]?.node.id ?? '';

  const exitsOf = ({ node, exits }: PlannedStep): RunExit[] =>
    portsOf(node).map(({ id, label }, index) => ({
      port: id,
      word: wordFor(id, index + 1),
      label,
      to: (exits.get(id) ?? []).map(({ to, transition, maxIterations }) => ({
        step: idOf(to),
        wire: transition.connection.id,
        maxIterations,
      })),
    }));

  function stepOf(step: PlannedStep): RunStep {
    const { node, number, title, waitsFor } = step;
    return {
      id: node.id,
      name: node.name,
      word: number === 0 ? 'start' : wordFor(node.name === 'start' ? '' : node.name, number),
      title,
      group: groupOf(workflow, node)?.id,
      asksUser: asksUser(node) || undefined,
      needsOutput: used.has(`steps.${node.name}`) || undefined,
      waitsFor: waitsFor.length > 0 ? waitsFor.map((path) => path.map(idOf)) : undefined,
      exits: exitsOf(step),
    };
  }

  return {
    protocol: PROTOCOL,
    name,
    workflow: { id: workflow.id, name: workflow.name },
    inputs: (workflow.inputs ?? []).map((input) => {
      const fallback = defaultOf(input);
      const needed = (input.required && fallback === undefined && used.has(`inputs.${input.name}`)) || undefined;
      return { name: input.name, default: fallback, needed };
    }),
    hooks: hooks.map(hookOf),
    // An idle `runsheet hook` reads the file only as far as this key, so the hooks come first.
    steps: steps.map(stepOf),
    groups: Object.fromEntries(workflow.nodes.filter(isGroup).map((group) => [group.id, titleOf(group)])),
  };
}

function hookOf(hook: McpHook, index: number): RunMcpHook {
  const { id, name, required, when, timeoutSeconds = DEFAULT_HOOK_TIMEOUT_SECONDS } = hook;
  return {
    id,
    word: wordFor(id, index + 1),
    name,
    required,
    when: { event: when.event, nodeId: when.nodeId, tool: when.tool },
    matches: isToolEvent(when.event) ? toolExpression(when.tool ?? '') : undefined,
    timeoutSeconds,
    call: callOf(hook.action),
    agent: isCalledByRunsheet(hook) ? undefined : agentPartOf(hook),
  };
}

function agentPartOf(hook: McpHook): RunMcpHook['agent'] {
  const { reason, inputs, outputs, failureCriteria } = hook;
  const action = narrowedAction(hook);
  const listed = toolsOf(action);
  const names = (tools: ToolSnapshot[]): string[] =>
    listed.length > 0
      ? tools.map(({ name }) => callableName(action.serverId, name))
      : [`${callableName(action.serverId, '')}*`];
  const writers = listed.filter((tool) => !isReadOnly(tool) && !action.preApprovedTools?.includes(tool.name));
  const toConfirm = action.mode === 'fullNaturalLanguage' ? names(writers) : [];
  return { tools: names(listed), toConfirm, reason, inputs, outputs, failureCriteria };
}
