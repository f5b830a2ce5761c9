import { FAILURE_PORT, OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { survivesPreprocessing } from '../markdown/preprocessing.ts';
import { type Block, code, type Inline, ofStep, paragraph } from '../markdown/tree.ts';
import { COMMAND, say } from '../wording.ts';
import type { Renderer } from './renderer.ts';

/** A command must reach the shell to the letter, so one that our escapes would change is given as JSON. */
function commandBlocks(command: string, isPreprocessed: boolean): Block[] {
  if (!isPreprocessed || survivesPreprocessing(command))
    return [{ type: 'fence', language: 'sh', text: command, from: ofStep('command') }];
  return [paragraph(COMMAND.asJson), { type: 'json', value: command }];
}

function environmentBlocks(env: Record<string, string>): Block[] {
  if (Object.keys(env).length === 0) return [];
  return [paragraph(COMMAND.environment), { type: 'json', value: env }];
}

export const shell: Renderer<'shell'> = ({ data }, { target, plan, isTracked }) => {
  const { env = {}, cwd = '', timeoutSeconds, required } = data;
  const command = commandBlocks(data.command, Boolean(target.preprocesses) && plan.flowId === undefined);
  const choices = [
    { when: [COMMAND.passed], port: OUTPUT_PORT },
    { when: [COMMAND.failed], port: FAILURE_PORT },
  ];
  const how: Inline[] = [
    ...(cwd.trim() ? say(COMMAND.folder, code(cwd)) : []),
    ...(timeoutSeconds ? say(COMMAND.timeout, String(timeoutSeconds)) : []),
  ];
  // An agent that finds no Runsheet may have to run it after all.
  if (isTracked)
    return { body: [paragraph(...say(COMMAND.byRunsheet, how)), ...command, ...environmentBlocks(env)], choices };
  const body = [
    paragraph(...say(COMMAND.run, how)),
    ...command,
    ...environmentBlocks(env),
    ...(required ? [paragraph(COMMAND.required)] : []),
  ];
  return { body, choices, tools: ['Bash'] };
};
