import { expect, test } from 'vitest';
import { runCostOf } from '../../src/export/cost.ts';
import { TARGETS } from '../../src/export/targets.ts';
import { findTemplate } from '../../src/storage/templates.ts';
import { decision, workflowOf } from '../support/workflows.ts';
import { exported, readMarkdown } from './support.ts';

const costOf = (workflow, target = 'claude-skill') =>
  runCostOf(workflow, TARGETS[target], exported(workflow, { target }).files);

test.each([
  ['bug-fix', 'claude-skill', 3],
  ['feature', 'claude-skill', 3],
  ['bug-fix', 'agent-skill', 3],
  ['bug-fix', 'prompt', 0],
  ['triage-issue', 'claude-skill', 0],
])('%s as a %s takes %i reports', (id, target, reports) => {
  expect(costOf(findTemplate(id).workflow, target).reports).toBe(reports);
});

test.each([
  ['the shorter branch', 'start>a a>d d.yes>b b>c c>end d.no>e e>end', 3],
  ['the way out of a loop', 'start>a a>d d.yes>a d.no>b b>end', 3],
  ['every parallel path', 'start>a start>b a>c b>c c>end', 4],
])('counts %s', (_, wires, reports) => {
  const nodes = wires.includes('>d') ? [decision('d')] : [];
  expect(costOf(workflowOf(wires, nodes, { tracking: true })).reports).toBe(reports);
});

test('counts the tokens of the body alone', () => {
  const { workflow } = findTemplate('bug-fix');
  const { body } = readMarkdown(exported(workflow).entry);
  expect(Math.abs(costOf(workflow).tokens - body.length / 4)).toBeLessThan(5);
});
