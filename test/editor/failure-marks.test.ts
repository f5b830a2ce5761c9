// @vitest-environment jsdom
import { renderHook } from '@testing-library/react';
import { expect, test } from 'vitest';
import { useFailureMarks } from '../../src/editor/panels/rehearsal/use-failure-marks.ts';
import { openDocument } from '../../src/editor/store/document.ts';
import { useOverlay } from '../../src/editor/store/overlay.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { reviewBlock, shipping } from '../support/calls.ts';

test('a scenario that goes wrong inside a called workflow marks the card of the call', () => {
  const workflow = shipping();
  openDocument(workflow, 'sample.json');
  const result = runScenario(prepareWorkflow(workflow, { review: reviewBlock() }), {
    name: 'no tests',
    expect: { path: ['check/assess', 'ship'] },
  });
  expect(result.mismatch.nodeId).toBe('check/assess');

  const results = { all: [result] };
  renderHook(() => useFailureMarks(results, undefined));
  expect([...useOverlay.getState().failingScenarios]).toEqual([['check', ['no tests']]]);
});
