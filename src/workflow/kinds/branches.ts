import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { newId } from '../names.ts';
import { type Finding, finding } from '../problem.ts';
import { mapRuleText, partsOf, RuleSchema, ruleInWords } from '../rules.ts';
import { OptionalFlag, OptionalText } from '../schema-parts.ts';
import { isBlank, type MapText, mapFields, mapKeeping } from '../values.ts';
import { type Choice, defineKind, type Port } from './kind.ts';

const Branch = Type.Object({
  id: Type.String(),
  label: Type.String(),
  condition: OptionalText,
  /** If present, it is used instead of `condition`. */
  rule: Type.Optional(RuleSchema),
  isDefault: OptionalFlag,
});

/** The data of an if/else and of a switch. */
const Decision = Type.Object({
  label: OptionalText,
  evaluationTarget: OptionalText,
  branches: Type.Array(Branch),
});

export type Branch = Static<typeof Branch>;
type Decision = Static<typeof Decision>;

export function choicePorts(items: Choice[]): Port[] {
  return items.map(({ id, label }, index) => ({ id, role: 'choice', label: label.trim() || `Choice ${index + 1}` }));
}

function mapBranchText(branch: Branch, change: MapText, includeUnused: boolean): Branch {
  // A branch with a rule still stores its condition, but does not use it.
  const mapsCondition = !branch.rule || includeUnused;
  const withCondition = mapsCondition ? mapFields(branch, ['condition'], change) : branch;
  const rule = branch.rule && mapRuleText(branch.rule, change);
  return rule === branch.rule ? withCondition : { ...withCondition, rule };
}

const decisionBehaviour = {
  role: 'step',
  ports: (data: Decision): Port[] => choicePorts(data.branches),
  choices: (data: Decision): Choice[] => data.branches,
  subject: (data: Decision): string | undefined => data.evaluationTarget,
  mapText(data: Decision, change: MapText, includeUnused: boolean): Decision {
    const branches = mapKeeping(data.branches, (branch) => mapBranchText(branch, change, includeUnused));
    const withBranches = branches === data.branches ? data : { ...data, branches };
    return mapFields(withBranches, ['evaluationTarget'], change);
  },
} as const;

/** The rules of `cases` as one line. A value that consecutive rules test is named only once. */
function rulesInWords(cases: Branch[]): string {
  const rules = cases.flatMap(({ rule }) => rule ?? []);
  const descriptions = rules.map((rule, index) => {
    const previousComparison = partsOf(rules[index - 1]).at(-1);
    return ruleInWords(rule, previousComparison);
  });
  // A rule whose value has not been chosen yet has an empty description.
  return descriptions.filter(Boolean).join('; ');
}

/** What the card says under its title: the rules, or else what the agent is asked to judge. */
function gistOf({ evaluationTarget, branches }: Decision, cases: Branch[]): string | undefined {
  return rulesInWords(cases) || evaluationTarget || branches[0]?.condition;
}

const firstBranch = ({ branches }: Decision): Branch[] => branches.slice(0, 1);
const allButDefault = ({ branches }: Decision): Branch[] => branches.filter(({ isDefault }) => !isDefault);

function* checkConditions(branches: Branch[]): Iterable<Finding> {
  for (const { label, condition, rule } of branches) {
    if (!rule && isBlank(condition)) yield finding('CONDITION_EMPTY', { label });
  }
}

export const ifElse = defineKind(Decision, {
  title: 'If / else',
  summary: 'Takes one of two paths',
  ...decisionBehaviour,
  cases: firstBranch,
  gist: (data) => gistOf(data, firstBranch(data)),
  defaults: () => ({
    branches: [
      { id: newId('branch'), label: 'Yes', condition: '' },
      { id: newId('branch'), label: 'No', condition: '' },
    ],
  }),
  *check({ branches }) {
    if (branches.length !== 2) yield finding('BRANCH_COUNT.ifElse');
    if (branches[1]?.rule && !branches[0]?.rule) yield finding('RULES_MIXED.ifElse');
    // The second branch is "otherwise", so it needs no condition.
    yield* checkConditions(branches.slice(0, 1));
  },
});

export const switchKind = defineKind(Decision, {
  title: 'Switch',
  summary: 'Takes one of several paths',
  ...decisionBehaviour,
  cases: allButDefault,
  gist: (data) => gistOf(data, allButDefault(data)),
  defaults: () => ({
    branches: [
      { id: newId('branch'), label: 'Case 1', condition: '' },
      { id: newId('branch'), label: 'Case 2', condition: '' },
      { id: newId('branch'), label: 'Otherwise', condition: '', isDefault: true },
    ],
  }),
  *check({ branches }) {
    const cases = branches.filter(({ isDefault }) => !isDefault);
    if (branches.length < 2) yield finding('BRANCH_COUNT.switch');
    const defaultCount = branches.length - cases.length;
    if (defaultCount > 1) yield finding('DEFAULT_BRANCH_COUNT');
    if (cases.some(({ rule }) => rule) && !cases.every(({ rule }) => rule)) yield finding('RULES_MIXED');
    yield* checkConditions(cases);
  },
});
