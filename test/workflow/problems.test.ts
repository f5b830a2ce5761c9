import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { finding, PROBLEMS, paramsOf, printedProblem, withPlace } from '../../src/workflow/problem.ts';

test("the manual lists the catalogue's codes with their severities, and no others", () => {
  const text = readFileSync(new URL('../../docs/file-format.md', import.meta.url), 'utf8');
  const lists = Array.from(text.matchAll(/\b(Error|Warning)s:([^.]+)\./g));
  const rows = lists.flatMap(([, severity, list]) =>
    Array.from(list.matchAll(/`([A-Z_]+)`/g), ([, code]) => `${code} ${severity.toLowerCase()}`),
  );
  const entries = Object.entries(PROBLEMS).map(([key, { severity }]) => `${key.split('.')[0]} ${severity}`);
  expect([...new Set(rows)].sort()).toEqual([...new Set(entries)].sort());
});

test('the wordings of one code share that code', () => {
  const [ifElse, ofSwitch] = [finding('BRANCH_COUNT.ifElse'), finding('BRANCH_COUNT.switch')];
  expect([ifElse.code, ofSwitch.code]).toEqual(['BRANCH_COUNT', 'BRANCH_COUNT']);
  expect(ifElse.message).not.toBe(ofSwitch.message);
});

test('a placed problem keeps its parameters and its own words, and prints without them', () => {
  const found = finding('CONDITION_EMPTY', { label: 'Yes' });
  const problem = withPlace(withPlace(found, 'Ready: or not', { nodeId: 'n' }), 'In sub-flow "s"', { flowId: 'f' });
  expect(problem.detail).toBe(found.message);
  expect(paramsOf(problem, 'CONDITION_EMPTY')).toEqual({ label: 'Yes' });
  expect(paramsOf(problem, 'BRANCH_UNWIRED')).toBeUndefined();
  expect(printedProblem(problem)).toStrictEqual({
    code: 'CONDITION_EMPTY',
    severity: 'error',
    message: 'In sub-flow "s": Ready: or not: The branch "Yes" has no condition. Say when it is taken.',
    nodeId: 'n',
    flowId: 'f',
  });
});
