import { expect, it } from 'vitest';
import { statusOf } from '../../src/editor/panels/run/launch-status.ts';

it.each([
  ['working', undefined, 'Starting'],
  ['working', 'running', 'Running'],
  ['working', 'failed', 'Failed'],
  ['asking', 'running', 'Needs your answer'],
  ['asking', 'completed', 'Needs your answer'],
  ['idle', undefined, 'Needs your reply'],
  ['idle', 'waiting', 'Needs your reply'],
  ['idle', 'failed', 'Failed'],
  ['ended', undefined, 'Did not start'],
  ['ended', 'running', 'Ended'],
  ['ended', 'completed', 'Completed'],
])('a launch that is %s, with a run that is %s, shows "%s"', (phase, status, label) => {
  const launch = { phase, runId: status && 'one' };
  expect(statusOf(launch, status && { status }).label).toBe(label);
});
