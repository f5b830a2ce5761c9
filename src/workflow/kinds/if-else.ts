import { newId } from '../names.ts';
import { finding } from '../problem.ts';
import { checkConditions, Decision, decisionBehaviour } from './branches.ts';
import { defineKind } from './kind.ts';

export const ifElse = defineKind(Decision, {
  title: 'If / else',
  summary: 'Takes one of two paths',
  ...decisionBehaviour,
  defaults: () => ({
    branches: [
      { id: newId('branch'), label: 'Yes', condition: '' },
      { id: newId('branch'), label: 'No', condition: '' },
    ],
    outputPorts: 2,
  }),
  *check({ branches }) {
    if (branches.length !== 2) yield finding('BRANCH_COUNT.ifElse');
    // The second branch is "otherwise", so it needs no condition.
    yield* checkConditions(branches.slice(0, 1));
  },
});
