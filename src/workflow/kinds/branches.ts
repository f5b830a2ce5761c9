import type { Static } from '@sinclair/typebox';
import * as Type from '@sinclair/typebox';
import { type Finding, finding } from '../problem.ts';
import { OptionalFlag, OptionalText, OutputPorts } from '../schema-parts.ts';
import { isBlank, type MapText, mapFields, mapKeeping } from '../values.ts';
import type { Choice, Port } from './kind.ts';

const Branch = Type.Object({
  id: Type.String(),
  label: Type.String(),
  condition: Type.String(),
  isDefault: OptionalFlag,
});

/** The data of an if/else and of a switch. */
export const Decision = Type.Object({
  label: OptionalText,
  evaluationTarget: OptionalText,
  branches: Type.Array(Branch),
  outputPorts: OutputPorts,
});

export type Branch = Static<typeof Branch>;
type Decision = Static<typeof Decision>;

export function choicePorts(items: Choice[]): Port[] {
  return items.map(({ id, label }, index) => ({ id, role: 'choice', label: label.trim() || `Choice ${index + 1}` }));
}

export const decisionBehaviour = {
  role: 'step',
  ports: (data: Decision): Port[] => choicePorts(data.branches),
  choices: (data: Decision): Choice[] => data.branches,
  subject: (data: Decision): string | undefined => data.evaluationTarget,
  gist: (data: Decision): string | undefined => data.evaluationTarget || data.branches[0]?.condition,
  mapText(data: Decision, change: MapText): Decision {
    const branches = mapKeeping(data.branches, (branch) => mapFields(branch, ['condition'], change));
    return mapFields(branches === data.branches ? data : { ...data, branches }, ['evaluationTarget'], change);
  },
} as const;

export function* checkConditions(branches: Branch[]): Iterable<Finding> {
  for (const { label, condition } of branches) {
    if (isBlank(condition)) yield finding('CONDITION_EMPTY', { label });
  }
}
