import { libraryReferenceOf, skillRunBy } from '../../workflow/node.ts';
import { finding } from '../../workflow/problem.ts';
import { shellWord } from '../markdown/escape.ts';
import { authorPrompt, code, ofStep, paragraph } from '../markdown/tree.ts';
import { HAND_OFF, say, words } from '../wording.ts';
import type { Renderer } from './renderer.ts';

export const skill: Renderer<'skill'> = (node, { target }) => {
  const { data } = node;
  const { skillTool } = target;
  const name = code(libraryReferenceOf(node)?.name ?? data.name);
  const task = authorPrompt(data.executionPrompt, ofStep('executionPrompt'));
  const end = task.length > 0 ? HAND_OFF.task : '.';
  const withTool = skillTool ? words(HAND_OFF.withTool, skillTool) : '';
  const instruction =
    data.executionMode === 'load'
      ? paragraph(...say(HAND_OFF.load, name), end)
      : paragraph(...say(HAND_OFF.run, name), withTool, end);
  const body = [instruction, ...task];
  // A skill that is only loaded does not run, so it cannot fail.
  if (skillRunBy(node) !== undefined) body.push(paragraph(HAND_OFF.skillFails));
  if (skillTool) return { body, tools: [skillTool] };
  return { body, warnings: [finding('EXPORT_UNSUPPORTED.skill', { skill: data.name })] };
};

export const codex: Renderer<'codex'> = ({ data }) => {
  const options = [
    data.skipGitRepoCheck && '--skip-git-repo-check',
    data.model && `--model=${shellWord(data.model)}`,
    data.reasoningEffort && `-c ${shellWord(`model_reasoning_effort=${data.reasoningEffort}`)}`,
    data.sandbox && `--sandbox=${shellWord(data.sandbox)}`,
  ];
  // The final `-` makes Codex read the prompt from standard input.
  const command = code(['codex exec', ...options.filter(Boolean), '-'].join(' '));
  const prompt = authorPrompt(data.prompt, ofStep('prompt'));
  const guidance = prompt.length > 0 ? ', following this guidance:' : '.';
  const input = data.promptMode === 'ai-generated' ? HAND_OFF.generated + guidance : HAND_OFF.fixed;
  return {
    body: [paragraph(...say(HAND_OFF.codex, command, input)), ...prompt],
    tools: ['Bash'],
  };
};

export const branchSession: Renderer<'branchSession'> = ({ data }, { target }) => {
  const work = authorPrompt(data.workDescription, ofStep('workDescription'));
  const place = target.sideSession ?? 'a separate session';
  const task = work.length > 0 ? 'do this work' : 'work';
  return {
    body: [paragraph(words(HAND_OFF.pause, task, place)), ...work],
    warnings: target.sideSession ? [] : [finding('EXPORT_UNSUPPORTED.sideSession')],
  };
};
