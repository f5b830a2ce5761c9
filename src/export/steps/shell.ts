import { checksPipes, hasSeveralLines } from '../../workflow/command-text.ts';
import { type Command, FAILURE_PORT, OUTPUT_PORT } from '../../workflow/kinds/kind.ts';
import { recheckOf } from '../../workflow/kinds/shell.ts';
import { survivesPreprocessing } from '../markdown/preprocessing.ts';
import { authorPrompt, type Block, code, type Inline, ofStep, paragraph } from '../markdown/tree.ts';
import { COMMAND, say } from '../wording.ts';
import type { Renderer } from './renderer.ts';

/** A command must reach the shell to the letter, so one that our escapes would change is given as JSON. */
function commandBlocks(command: string, isPreprocessed: boolean): Block[] {
  if (!isPreprocessed || survivesPreprocessing(command)) {
    return [{ type: 'fence', language: 'sh', text: command, from: ofStep('command') }];
  }
  return [paragraph(COMMAND.asJson), { type: 'json', value: command }];
}

/** Shows a command's environment. A tracked export says how to set it only once, in its rules for reports. */
function environmentBlocks(env: Record<string, string>, isTracked: boolean): Block[] {
  if (Object.keys(env).length === 0) return [];
  return [paragraph(isTracked ? COMMAND.itsEnvironment : COMMAND.environment), { type: 'json', value: env }];
}

/**
 * Says that a command fails if any line or stage of a pipe fails, as it does when Runsheet runs it. An agent's own
 * shell would continue, so the text names the bash options to use. A simple command needs no such note.
 */
function strictShellBlocks(command: Command, isTracked: boolean): Block[] {
  const howToRun = isTracked ? '' : COMMAND.runStrictly;
  if (checksPipes(command, 'bash')) {
    // A required command that a closed pipe has cut off has given no verdict, so it still counts as failed.
    const closedPipeNote = command.required ? '' : COMMAND.closedPipe;
    return [paragraph(...say(COMMAND.strictPipes, code('bash -eo pipefail -c')), howToRun, closedPipeNote)];
  }
  return hasSeveralLines(command.command) ? [paragraph(...say(COMMAND.strict, code('bash -e -c')), howToRun)] : [];
}

function requirementBlocks(command: Command): Block[] {
  if (!command.required) return [];
  return [paragraph(COMMAND.required, ' ', recheckOf(command) ? COMMAND.recheck : COMMAND.noRecheck)];
}

export const shell: Renderer<'shell'> = ({ data }, { target, plan, isTracked }) => {
  const { env = {}, cwd = '', timeoutSeconds } = data;
  // Claude Code preprocesses only the entry file, and a sub-flow has a file of its own.
  const isPreprocessed = Boolean(target.preprocesses) && plan.flowId === undefined;
  const command = commandBlocks(data.command, isPreprocessed);
  const choices = [
    { when: [COMMAND.passed], port: OUTPUT_PORT },
    { when: [COMMAND.failed], port: FAILURE_PORT },
  ];
  const folderAndTimeout: Inline[] = [
    ...(cwd.trim() ? say(COMMAND.folder, code(cwd)) : []),
    ...(timeoutSeconds ? say(COMMAND.timeout, String(timeoutSeconds)) : []),
  ];
  const lead = authorPrompt(data.description, ofStep('description'));
  // A tracked export shows the command too, because an agent that finds no Runsheet may have to run it.
  const details = [...command, ...strictShellBlocks(data, isTracked), ...environmentBlocks(env, isTracked)];
  if (isTracked) {
    // Only a check is known to be safe to repeat. Any other command may be a deploy.
    const isCheck = data.required && recheckOf(data);
    const instruction = say(isCheck ? COMMAND.checkByRunsheet : COMMAND.byRunsheet, folderAndTimeout);
    return { body: [...lead, paragraph(...instruction), ...details], choices };
  }
  const body = [...lead, paragraph(...say(COMMAND.run, folderAndTimeout)), ...details, ...requirementBlocks(data)];
  return { body, choices, tools: ['Bash'] };
};
