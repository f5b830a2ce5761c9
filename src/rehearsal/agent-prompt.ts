import { stepNumberOf } from '../engine/run.ts';
import { createAgents } from '../export/agents.ts';
import { type Block, type Inline, list } from '../export/markdown/tree.ts';
import { renderStep } from '../export/steps/index.ts';
import { resultBlocks } from '../export/steps/results.ts';
import { DEFAULT_TARGET, TARGETS } from '../export/targets.ts';
import { isTracked } from '../workflow/hooks.ts';
import { storedValueOf } from '../workflow/kinds/prompt.ts';
import { asText, fillArguments } from '../workflow/mcp/arguments/fill.ts';
import { declaredVariablesOf, mapNodeText } from '../workflow/node.ts';
import { fillVariables, type Variable } from '../workflow/variables.ts';
import type { Pending, PendingHook, PendingStep } from './answers.ts';
import type { Simulation } from './simulation.ts';

interface StepPrompt {
  /** What the export would tell the agent, as plain text with the variables filled in. */
  text: string;
  /** The workflow's instructions, which apply to every step. */
  instructions?: string;
  /** The variables that have no value yet. They appear in the text as they were written. */
  missing: string[];
}

export function agentPromptOf(simulation: Simulation, pending: Pending): StepPrompt {
  return pending.kind === 'hook' ? hookPrompt(pending) : stepPrompt(simulation, pending);
}

function hookPrompt({ hook, instruction, variables = {} }: PendingHook): StepPrompt {
  if (instruction !== undefined) return { text: instruction, missing: [] };
  const { server, tool = '', arguments: written = {} } = hook.call;
  const filled = fillArguments(written, ({ path }) => variables[path]);
  return { text: `Runsheet calls ${tool} on ${server}, with:\n\n${JSON.stringify(filled, null, 2)}`, missing: [] };
}

/** Renders the step as an export does, but with the simulation's values in place of its variables. */
function stepPrompt({ prepared, lookup }: Simulation, { id }: PendingStep): StepPrompt {
  const { workflow, exportPlan, plan: runPlan } = prepared;
  // Both plans list the same steps in the same order.
  const step = exportPlan.steps[stepNumberOf(runPlan, id)];
  if (!step) return { text: '', missing: [] };

  const stepVariables = declaredVariablesOf(step.node);
  const missing = new Set<string>();
  function textOfVariable(variable: Variable): string {
    const valueSetInStep = storedValueOf(stepVariables[variable.path]);
    try {
      return asText(valueSetInStep ?? lookup(variable));
    } catch {
      // The lookup throws if the variable has no value yet. It is then shown as it was written.
      missing.add(variable.raw);
      return variable.raw;
    }
  }

  const node = mapNodeText(step.node, (text) => fillVariables(text, textOfVariable));
  const context = { workflow, plan: exportPlan, step, target: TARGETS[DEFAULT_TARGET], agents: createAgents(workflow) };
  const { body, choices = [] } = renderStep(node, { ...context, isTracked: isTracked(workflow) });
  const branchConditions = list(choices.map(({ when }) => when));
  const blocks = [...body, ...branchConditions, ...resultBlocks(node)];
  return {
    text: blocks.map(plainBlock).join('\n\n'),
    instructions: fillVariables(workflow.instructions?.trim() ?? '', textOfVariable) || undefined,
    missing: [...missing],
  };
}

function plainInline(inline: Inline): string {
  if (typeof inline === 'string') return inline;
  if ('json' in inline) return JSON.stringify(inline.json);
  return 'code' in inline ? inline.code : inline.text;
}

const plainLine = (content: Inline[]): string => content.map(plainInline).join('');

function plainBlock(block: Block): string {
  if ('text' in block) return block.text.trimEnd();
  if ('content' in block) return plainLine(block.content);
  if (block.type === 'json') return JSON.stringify(block.value, null, 2);
  if (block.type === 'table') return block.rows.map((row) => row.map(plainLine).join(' · ')).join('\n');
  const items = block.type === 'list' ? block.items : block.lines;
  return items.map((item) => `- ${plainLine(item)}`).join('\n');
}
