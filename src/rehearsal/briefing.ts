import { numberOf } from '../engine/run.ts';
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
import type { Ask, HookAsk, StepAsk } from './answers.ts';
import type { Walk } from './walk.ts';

export interface Briefing {
  /** What the agent would be told, in the export's words but without its markup, with the values filled in. */
  text: string;
  /** The workflow's instructions, which hold for this step too. */
  instructions?: string;
  /** The variables that have no value, and so stand as they were written. */
  missing: string[];
}

export const briefingOf = (walk: Walk, ask: Ask): Briefing =>
  ask.kind === 'hook' ? hookBriefing(ask) : stepBriefing(walk, ask);

function hookBriefing({ hook, instruction, variables = {} }: HookAsk): Briefing {
  if (instruction !== undefined) return { text: instruction, missing: [] };
  const { server, tool = '', arguments: written = {} } = hook.call;
  const sent = JSON.stringify(
    fillArguments(written, ({ path }) => variables[path]),
    null,
    2,
  );
  return { text: `Runsheet calls ${tool} on ${server}, with:\n\n${sent}`, missing: [] };
}

function stepBriefing({ stage, lookup }: Walk, { id }: StepAsk): Briefing {
  const { workflow, flow: plan } = stage;
  const step = plan.steps[numberOf(stage.plan, id)];
  if (!step) return { text: '', missing: [] };
  const declared = declaredVariablesOf(step.node);
  const missing = new Set<string>();
  function shown(variable: Variable): string {
    try {
      return asText(storedValueOf(declared[variable.path]) ?? lookup(variable));
    } catch {
      missing.add(variable.raw);
      return variable.raw;
    }
  }
  const node = mapNodeText(step.node, (text) => fillVariables(text, shown));
  const context = { workflow, plan, step, target: TARGETS[DEFAULT_TARGET], agents: createAgents(workflow) };
  const { body, choices = [] } = renderStep(node, { ...context, isTracked: isTracked(workflow) });
  const blocks = [...body, ...list(choices.map(({ when }) => when)), ...resultBlocks(node)];
  return {
    text: blocks.map(plainBlock).join('\n\n'),
    instructions: fillVariables(workflow.instructions?.trim() ?? '', shown) || undefined,
    missing: [...missing],
  };
}

function plainInline(inline: Inline): string {
  if (typeof inline === 'string') return inline;
  if ('json' in inline) return JSON.stringify(inline.json);
  return 'code' in inline ? inline.code : inline.text;
}

function plainBlock(block: Block): string {
  const line = (content: Inline[]): string => content.map(plainInline).join('');
  if ('text' in block) return block.text.trimEnd();
  if ('content' in block) return line(block.content);
  if (block.type === 'json') return JSON.stringify(block.value, null, 2);
  if (block.type === 'table') return block.rows.map((row) => row.map(line).join(' · ')).join('\n');
  return (block.type === 'list' ? block.items : block.lines).map((item) => `- ${line(item)}`).join('\n');
}
