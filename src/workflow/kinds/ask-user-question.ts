import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { newId } from '../names.ts';
import { finding } from '../problem.ts';
import { OptionalFlag, OptionalText } from '../schema-parts.ts';
import { isBlank, mapFields, mapKeeping } from '../values.ts';
import { choicePorts } from './branches.ts';
import { defineKind, ONE_OUTPUT } from './kind.ts';

export const MAX_OPTIONS_IN_CLAUDE_CODE = 4;

const schema = Type.Object({
  label: OptionalText,
  questionText: Type.String(),
  options: Type.Array(Type.Object({ id: Type.String(), label: Type.String(), description: OptionalText })),
  multiSelect: OptionalFlag,
  useAiSuggestions: OptionalFlag,
});

/** Only a single choice among fixed options can pick a path. */
export const routesByAnswer = (data: Static<typeof schema>): boolean => !data.multiSelect && !data.useAiSuggestions;

export const askUserQuestion = defineKind(schema, {
  title: 'Ask user',
  summary: 'Asks a question and follows the answer',
  role: 'step',
  asksUser: true,
  defaults: () => ({
    questionText: '',
    options: [
      { id: newId('option'), label: 'Yes', description: '' },
      { id: newId('option'), label: 'No', description: '' },
    ],
  }),
  ports: (data) => (routesByAnswer(data) ? choicePorts(data.options) : ONE_OUTPUT),
  choices: (data) => data.options,
  multipleChoice: ({ multiSelect, useAiSuggestions, options }) =>
    multiSelect && !useAiSuggestions ? options.map(({ label }) => label.trim()) : undefined,
  subject: (data) => data.questionText,
  gist: (data) => data.questionText,
  mapText(data, change, includeUnused) {
    // When the agent suggests the options, the stored ones are not in use.
    if (data.useAiSuggestions && !includeUnused) return mapFields(data, ['questionText'], change);
    const options = mapKeeping(data.options, (option) => mapFields(option, ['label', 'description'], change));
    const withOptions = options === data.options ? data : { ...data, options };
    return mapFields(withOptions, ['questionText'], change);
  },
  *check({ questionText, options, useAiSuggestions }) {
    if (isBlank(questionText)) yield finding('QUESTION_EMPTY');
    if (useAiSuggestions) return;
    if (options.length < 2) yield finding('OPTION_COUNT');
    if (options.some(({ label }) => isBlank(label))) yield finding('OPTION_EMPTY');
    if (options.length > MAX_OPTIONS_IN_CLAUDE_CODE) yield finding('OPTIONS_OVER_FOUR');
  },
});
