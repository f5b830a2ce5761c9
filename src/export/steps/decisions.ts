import { MAX_OPTIONS_IN_CLAUDE_CODE, routesByAnswer } from '../../workflow/kinds/ask-user-question.ts';
import type { Branch } from '../../workflow/kinds/branches.ts';
import { COMPARISON_WORDS, type Rule, takesOperand } from '../../workflow/rules.ts';
import { isBlank } from '../../workflow/values.ts';
import { type Block, code, type Inline, json, list, paragraph, quote, text } from '../markdown/tree.ts';
import type { Choice, RenderedStep, Renderer, StepContext } from './renderer.ts';

function labelled(label: string, detail = ''): Inline[] {
  if (isBlank(label)) return [text(detail)];
  return isBlank(detail) ? ['"', text(label), '"'] : ['"', text(label), '": ', text(detail)];
}

export const ruleInlines = ({ value, is, to = '' }: Rule): Inline[] => [
  code(value),
  ` ${COMPARISON_WORDS[is]}`,
  ...(takesOperand(is) ? [' ', json(to)] : []),
];

const tested = (label: string, rule: Rule): Inline[] => [
  ...(isBlank(label) ? [] : [...labelled(label), ': ']),
  ...ruleInlines(rule),
];

function decision(
  subject: string | undefined,
  cases: Branch[],
  fallback: Branch | undefined,
  { isTracked }: StepContext,
): RenderedStep {
  const isRuled = cases.length > 0 && cases.every(({ rule }) => rule);
  const choices = cases.map(
    ({ id, label, condition, rule }): Choice => ({
      when: rule ? tested(label, rule) : labelled(label, condition),
      port: id,
    }),
  );
  if (fallback) {
    const label = /^(?:otherwise|default|else)$/i.test(fallback.label) ? '' : fallback.label;
    const condition = (!fallback.rule && fallback.condition) || '';
    const detail = isBlank(label + condition) ? [] : [', ', ...labelled(label, condition)];
    choices.push({ when: ['Otherwise', ...detail], port: fallback.id });
  } else {
    choices.push({ when: ['None of these'], instead: isRuled ? 'this step fails' : 'ask the user which to take' });
  }
  if (isRuled) {
    const lead = isTracked
      ? 'Runsheet takes the first branch that holds, and says where to go:'
      : 'Take the first branch that holds. If a value is missing, this step fails; do not guess.';
    return { body: [paragraph(lead)], choices };
  }
  const body = subject?.trim()
    ? [paragraph('Evaluate this, and take the first branch that holds:'), quote(subject)]
    : [paragraph('Take the first branch that holds:')];
  return { body, choices };
}

export const ifElse: Renderer<'ifElse'> = ({ data: { evaluationTarget, branches } }, context) =>
  decision(evaluationTarget, branches.slice(0, 1), branches[1], context);

export const switchStep: Renderer<'switch'> = ({ data: { evaluationTarget, branches } }, context) =>
  decision(
    evaluationTarget,
    branches.filter(({ isDefault }) => !isDefault),
    branches.find(({ isDefault }) => isDefault),
    context,
  );

export const askUserQuestion: Renderer<'askUserQuestion'> = ({ data }, { target }) => {
  const fits = data.useAiSuggestions || data.options.length <= MAX_OPTIONS_IN_CLAUDE_CODE;
  const how = [
    target.questionTool && fits ? `Ask with ${target.questionTool}` : 'Ask the user and wait for the answer',
    ...(data.useAiSuggestions ? ['offering two to four options that fit the context'] : []),
    ...(data.multiSelect ? ['allowing several answers'] : []),
  ];
  const body: Block[] = [paragraph(`${how.join(', ')}:`), quote(data.questionText)];
  if (data.useAiSuggestions) return { body };
  const options = data.options.map(({ id, label, description }) => ({ when: labelled(label, description), port: id }));
  if (!routesByAnswer(data)) return { body: [...body, ...list(options.map(({ when }) => when))] };
  const other = { when: ['Any other answer'], instead: 'take the option that it clearly means, or ask again' };
  return { body, choices: [...options, other] };
};
