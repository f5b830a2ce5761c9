import { MAX_OPTIONS_IN_CLAUDE_CODE, routesByAnswer } from '../../workflow/kinds/ask-user-question.ts';
import type { Branch } from '../../workflow/kinds/branches.ts';
import { COMPARISON_WORDS, joinerOf, partsOf, type Rule, type SingleRule, takesOperand } from '../../workflow/rules.ts';
import { isBlank } from '../../workflow/values.ts';
import { oneLine } from '../markdown/escape.ts';
import {
  type Block,
  code,
  type Inline,
  json,
  list,
  ofStep,
  paragraph,
  quote,
  type TextOrigin,
  text,
} from '../markdown/tree.ts';
import { CHOICE, listSeparator, ROUTING, say, words } from '../wording.ts';
import type { BranchLine, RenderedStep, Renderer, StepContext } from './renderer.ts';

/** The words that start the branch lines that Runsheet adds itself. */
const RESERVED_STARTS = [CHOICE.otherwise, CHOICE.none, CHOICE.otherAnswer, ROUTING.failure];

/** A branch or an option as `"label": detail`, without the part that is blank. */
function labelled(label: string, detail = '', from?: TextOrigin): Inline[] {
  // A detail such as "Otherwise, …" keeps its blank label, or the agent would take it for a line that Runsheet adds.
  const needsLabel = RESERVED_STARTS.some((start) => oneLine(detail).startsWith(start));
  if (isBlank(label) && !needsLabel) return [text(detail, from)];
  return isBlank(detail) ? say(CHOICE.label, text(label)) : say(CHOICE.detailed, text(label), text(detail, from));
}

/**
 * Prints the value that a rule tests. It is usually a variable, but in a called workflow it may be the caller's fixed
 * text.
 */
const valueInline = (value: string): Inline => (value.includes('{{') ? code(value) : json(value));

const testInlines = ({ is, to = '' }: SingleRule): Inline[] => [
  ` ${COMPARISON_WORDS[is]}`,
  ...(takesOperand(is) ? [' ', json(to)] : []),
];

/** Puts a rule into words. If it applies the same test to three or more values, the test is named only once. */
export function ruleInlines(rule: Rule): Inline[] {
  const parts = partsOf(rule);
  const [first] = parts;
  if (first && parts.length > 2 && parts.every(({ is, to }) => is === first.is && to === first.to)) {
    const values = parts.flatMap(({ value }, index) => [listSeparator(index, parts.length), valueInline(value)]);
    return ['any' in rule ? CHOICE.anyOf : CHOICE.eachOf, ...values, ...testInlines(first)];
  }
  return parts.flatMap((part, index) => [
    index > 0 ? joinerOf(rule) : '',
    valueInline(part.value),
    ...testInlines(part),
  ]);
}

const labelledRule = (label: string, rule: Rule): Inline[] => [
  ...(isBlank(label) ? [] : [...labelled(label), ': ']),
  ...ruleInlines(rule),
];

/** The "Otherwise" line of a decision. A label such as "default" or "else" adds nothing, so it is left out. */
function fallbackLine({ id, label, condition, rule }: Branch): BranchLine {
  const shownLabel = /^(?:otherwise|default|else)$/i.test(label) ? '' : label;
  // A branch with a rule still stores its condition, but does not use it.
  const shownCondition = rule ? '' : (condition ?? '');
  if (isBlank(shownLabel + shownCondition)) return { when: [CHOICE.otherwise], port: id };
  const detail = labelled(shownLabel, shownCondition, ofStep('branches', id, 'condition'));
  return { when: [CHOICE.otherwise, ', ', ...detail], port: id };
}

/**
 * Renders an if/else or a switch. `subject` is what the agent evaluates to choose among `cases`. It is not shown if
 * every case has a rule, because rules need no judgement. `fallback` is the branch to take if no case applies.
 */
function decision(
  subject: string | undefined,
  cases: Branch[],
  fallback: Branch | undefined,
  { isTracked }: StepContext,
): RenderedStep {
  const usesRules = cases.length > 0 && cases.every(({ rule }) => rule);
  const choices = cases.map(
    ({ id, label, condition, rule }): BranchLine => ({
      when: rule ? labelledRule(label, rule) : labelled(label, condition, ofStep('branches', id, 'condition')),
      port: id,
    }),
  );
  if (fallback) choices.push(fallbackLine(fallback));
  else choices.push({ when: [CHOICE.none], instead: usesRules ? 'this step fails' : 'ask the user which to take' });
  if (usesRules) {
    const lead = isTracked ? CHOICE.byRunsheet : CHOICE.byRule;
    return { body: [paragraph(lead)], choices };
  }
  const body = subject?.trim()
    ? [paragraph(CHOICE.evaluate), quote(subject, ofStep('evaluationTarget'))]
    : [paragraph(CHOICE.take)];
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
  // With suggested answers, the stored options are not shown, so their number does not matter.
  const fitsQuestionTool = data.useAiSuggestions || data.options.length <= MAX_OPTIONS_IN_CLAUDE_CODE;
  const clauses = [target.questionTool && fitsQuestionTool ? words(CHOICE.askWith, target.questionTool) : CHOICE.ask];
  if (data.useAiSuggestions) clauses.push(CHOICE.suggesting);
  if (data.multiSelect) clauses.push(CHOICE.several);
  const body: Block[] = [paragraph(`${clauses.join(', ')}:`), quote(data.questionText, ofStep('questionText'))];
  if (data.useAiSuggestions) return { body };
  const options = data.options.map(({ id, label, description }) => ({
    when: labelled(label, description, ofStep('options', id, 'description')),
    port: id,
  }));
  if (!routesByAnswer(data)) return { body: [...body, ...list(options.map(({ when }) => when))] };
  const other = { when: [CHOICE.otherAnswer], instead: 'the option it clearly means, or ask again' };
  return { body, choices: [...options, other] };
};
