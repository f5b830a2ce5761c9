import { expect, test } from 'vitest';
import { toggleField, toggleItemField } from '../../../src/editor/wizard/try/picks.ts';
import { validateWorkflow } from '../../../src/workflow/validate.ts';
import { step, workflowOf } from '../../support/workflows.ts';

test('a nested value does not take the name of one of the result’s own keys', () => {
  const keys = ['name', 'author'];
  const nested = toggleField([], ['author', 'name'], 'string', keys);
  const both = toggleField(nested, ['name'], 'string', keys);
  expect(both.map(({ name }) => name)).toEqual(['author-name', 'name']);
  expect(toggleField(both, ['name'], 'string', keys)).toEqual(nested);
});

test('a rule is checked against the type of a picked item field', () => {
  const outputs = toggleItemField([], [], { name: 'votes', type: 'number' }, []);
  function codesFor(to) {
    const rule = { value: '{{steps.loop.item.votes}}', is: 'equals', to };
    const branches = [
      { id: 'yes', label: 'Yes', condition: '', rule },
      { id: 'no', label: 'No', condition: '' },
    ];
    const workflow = workflowOf('start>read read>loop loop.each>check check.yes>loop check.no>loop loop.done>end', [
      step('read', 'prompt', { prompt: 'Read.' }, { outputs }),
      step('loop', 'forEach', { items: '{{steps.read.items}}' }),
      step('check', 'ifElse', { branches }),
    ]);
    return validateWorkflow(workflow).map(({ code }) => code);
  }
  expect(codesFor('many')).toContain('RULE_TYPE');
  expect(codesFor('3')).not.toContain('RULE_TYPE');
});
