import { expect, it } from 'vitest';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { toolStep } from '../runs/tool-steps.ts';
import { step, workflowOf } from '../support/workflows.ts';

const PICKED = [
  { name: 'author.name', type: 'string' },
  { name: 'labels', type: 'list' },
];

function problemsWith(field, itemFields) {
  const nodes = [
    toolStep('read', 'tracker list', {}, { outputs: [{ name: 'tickets', type: 'list', itemFields }] }),
    step('loop', 'forEach', { items: '{{steps.read.tickets}}' }),
    step('use', 'prompt', { prompt: `Look at {{steps.loop.${field}}}.` }),
  ];
  const workflow = workflowOf('start>read read>loop loop.each>use use>loop loop.done>end', nodes);
  return validateWorkflow(workflow).filter(({ code }) => code.startsWith('VARIABLE'));
}

it('reports a misspelt field of an item, and suggests the right one', () => {
  expect(problemsWith('item.author.nmae', PICKED)).toMatchObject([
    { code: 'VARIABLE_UNKNOWN', message: expect.stringContaining('Did you mean {{steps.loop.item.author.name}}?') },
  ]);
  expect(problemsWith('item.auth', PICKED)).toHaveLength(1);
});

it.each(['item', 'item.author', 'item.author.name', 'item.labels.0', 'item.owner?'])('accepts %s', (field) => {
  expect(problemsWith(field, PICKED)).toEqual([]);
});

it('accepts any field if the list names none', () => {
  expect(problemsWith('item.anything', undefined)).toEqual([]);
});
