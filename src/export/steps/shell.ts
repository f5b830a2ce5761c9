import { FAILURE_PORT, OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { survivesPreprocessing } from '../markdown/preprocessing.ts';
import { type Block, code, type Inline, paragraph } from '../markdown/tree.ts';
import type { Renderer } from './renderer.ts';

/** A command must reach the shell to the letter, so one that our escapes would change is given as JSON. */
function commandBlocks(command: string, isPreprocessed: boolean): Block[] {
  if (!isPreprocessed || survivesPreprocessing(command)) return [{ type: 'fence', language: 'sh', text: command }];
  return [paragraph('The command is the value of this JSON string:'), { type: 'json', value: command }];
}

function environmentBlocks(env: Record<string, string>): Block[] {
  if (Object.keys(env).length === 0) return [];
  return [
    paragraph(
      "Before it, in the same shell, set each of these with `export NAME='VALUE'`. ",
      "Write a `'` inside a value as `'\\''`, and never put a value into the command itself.",
    ),
    { type: 'json', value: env },
  ];
}

export const shell: Renderer<'shell'> = ({ data }, { target, plan, isTracked }) => {
  const { env = {}, cwd = '', timeoutSeconds, required } = data;
  const command = commandBlocks(data.command, Boolean(target.preprocesses) && plan.flowId === undefined);
  const choices = [
    { when: ['Exit code 0'], port: OUTPUT_PORT },
    { when: ['Anything else'], port: FAILURE_PORT },
  ];
  if (isTracked) {
    const lead = paragraph('Runsheet runs this when the run gets here, and says where to go. Do not run it yourself.');
    return { body: [lead, ...command], choices };
  }
  const how: Inline[] = [
    ...(cwd.trim() ? [' in the folder ', code(cwd)] : []),
    ...(timeoutSeconds ? [`, for at most ${timeoutSeconds} seconds`] : []),
  ];
  const body = [
    paragraph('Run exactly this command', ...how, ', and go by its exit code alone.'),
    ...command,
    ...environmentBlocks(env),
    ...(required ? [paragraph('It is required: never finish as a success unless its last run has passed.')] : []),
  ];
  return { body, choices, tools: ['Bash'] };
};
