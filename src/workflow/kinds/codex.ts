import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { Choice, OptionalFlag, OptionalText } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { defineKind } from './kind.ts';

const schema = Type.Object({
  label: OptionalText,
  /** With `ai-generated` the agent writes the prompt, and `prompt` is guidance for that. */
  promptMode: Type.Optional(Choice(['fixed', 'ai-generated'])),
  prompt: Type.String(),
  model: OptionalText,
  reasoningEffort: OptionalText,
  sandbox: OptionalText,
  skipGitRepoCheck: OptionalFlag,
});

export const codex = defineKind(schema, {
  title: 'Codex',
  summary: 'Hands a task to the Codex CLI',
  role: 'step',
  doesWork: true,
  defaults: () => ({ promptMode: 'fixed' as const, prompt: '' }),
  permits: ({ sandbox, skipGitRepoCheck }) => ({ sandbox: sandbox || '', skipGitRepoCheck: Boolean(skipGitRepoCheck) }),
  gist: (data) => data.prompt,
  mapText: (data, change) => mapFields(data, ['prompt'], change),
  *check(data) {
    if (data.promptMode !== 'ai-generated' && isBlank(data.prompt)) yield finding('PROMPT_EMPTY.codex');
  },
});
