import { newId } from '../names.ts';
import { finding } from '../problem.ts';
import { checkConditions, Decision, decisionBehaviour } from './branches.ts';
import { defineKind } from './kind.ts';

export const switchKind = defineKind(Decision, {
  title: 'Switch',
  summary: 'Takes one of several paths',
  ...decisionBehaviour,
  defaults: () => ({
    branches: [
      { id: newId('branch'), label: 'Case 1', condition: '' },
      { id: newId('branch'), label: 'Case 2', condition: '' },
      { id: newId('branch'), label: 'Otherwise', condition: '', isDefault: true },
    ],
    outputPorts: 3,
  }),
  *check({ branches }) {
    const cases = branches.filter(({ isDefault }) => !isDefault);
    if (branches.length < 2) yield finding('BRANCH_COUNT.switch');
    if (branches.length - cases.length > 1) yield finding('DEFAULT_BRANCH_COUNT');
    yield* checkConditions(cases);
  },
});
