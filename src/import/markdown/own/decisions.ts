import { CHOICE } from '../../../export/wording.ts';
import type { Branch } from '../../../workflow/kinds/branches.ts';
import { COMPARISON_WORDS, COMPARISONS, type Rule, takesOperand } from '../../../workflow/rules.ts';
import type { Line } from './line.ts';
import type { StepReader } from './reading.ts';

function labelled(line: Line): { label: string; detail: Line } {
  const [label, detail] = line.takeWhole(CHOICE.detailed) ?? line.takeWhole(CHOICE.label) ?? [];
  return { label: label?.text ?? '', detail: detail ?? line.takeRest() };
}

export function ruleIn(line: Line): Rule | undefined {
  for (const is of COMPARISONS) {
    const [value, to] = line.takeWhole(`{code} ${COMPARISON_WORDS[is]}${takesOperand(is) ? ' {code}' : ''}`) ?? [];
    if (value) return { value: value.code, is, to: to?.json as Rule['to'] };
  }
}

const portAt = (index: number): string => `choice-${index + 1}`;

export const question: StepReader = (passage, ways) => {
  const { lead } = passage;
  if (![CHOICE.ask, CHOICE.askWith].some((phrase) => lead.startsWith(phrase))) return undefined;
  const how = lead.takeRest().text;
  const lines = ways.length > 0 ? ways.map(({ when }) => when) : passage.items;
  const options = lines.map((line, index) => {
    if (line.takeWhole(CHOICE.otherAnswer)) return undefined;
    const { label, detail } = labelled(line);
    return label
      ? { id: portAt(index), label, description: detail.text }
      : { id: portAt(index), label: detail.text, description: '' };
  });
  const data = {
    questionText: passage.takeQuote() ?? '',
    options: options.filter(Boolean),
    multiSelect: how.includes(CHOICE.several) || undefined,
    useAiSuggestions: how.includes(CHOICE.suggesting) || undefined,
  };
  return { type: 'askUserQuestion', data, ports: options.map((option) => option?.id) };
};

export const decision: StepReader = (passage, ways) => {
  if (ways.length === 0) return undefined;
  for (const phrase of [CHOICE.evaluate, CHOICE.take, CHOICE.byRule, CHOICE.byRunsheet]) passage.take(phrase);
  const read = ways.map(({ when }, index): Branch | undefined => {
    if (when.takeWhole(CHOICE.none)) return undefined;
    const isDefault = Boolean(when.take(`${CHOICE.otherwise}, `) ?? when.takeWhole(CHOICE.otherwise)) || undefined;
    const { label, detail } = labelled(when);
    const rule = ruleIn(detail);
    const name = isDefault && !label && !detail.text ? CHOICE.otherwise : label;
    return { id: portAt(index), label: name, ...(rule ? { rule } : { condition: detail.text }), isDefault };
  });
  const branches = read.filter((branch) => branch !== undefined);
  // A switch with one case and a default says the same.
  const isIfElse = branches.length === 2 && branches[1]?.isDefault;
  const data = {
    evaluationTarget: passage.takeQuote(),
    branches: isIfElse ? branches.map(({ isDefault, ...branch }) => branch) : branches,
  };
  return { type: isIfElse ? 'ifElse' : 'switch', data, ports: read.map((branch) => branch?.id) };
};
