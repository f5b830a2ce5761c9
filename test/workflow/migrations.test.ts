import { expect, test } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { SCHEMA_VERSION } from '../../src/workflow/document.ts';
import { defineMigrations } from '../../src/workflow/migrations.ts';
import { step, workflowOf } from '../support/workflows.ts';

const migration = (from, to) => ({ from, to, up: (document) => document.applied.push(to) });

test.each([
  ['1.3.0', ['1.4.0', '1.10.0']],
  ['1.4.0', ['1.10.0']],
  ['1.10.0', []],
])('a file of %s gets the migrations after it, in order', (schemaVersion, applied) => {
  const document = { schemaVersion, applied: [] };
  defineMigrations('1.10.0', [migration('1.3.0', '1.4.0'), migration('1.4.0', '1.10.0')])(document);
  expect(document).toEqual({ schemaVersion: '1.10.0', applied });
});

test.each([
  ['1.4.0', [], /end at 1.3.0, not at 1.4.0/],
  ['1.3.0', [migration('1.3.0', '1.4.0')], /end at 1.4.0, not at 1.3.0/],
  ['1.5.0', [migration('1.4.0', '1.5.0')], /from format 1.3.0/],
  ['1.6.0', [migration('1.3.0', '1.4.0'), migration('1.5.0', '1.6.0')], /from format 1.4.0/],
  ['1.2.0', [migration('1.3.0', '1.2.0')], /upwards/],
])('a chain to %s with a gap fails as it is defined', (current, migrations, message) => {
  expect(() => defineMigrations(current, migrations)).toThrow(message);
});

test('a format that never existed is refused', () => {
  const migrate = defineMigrations('1.4.0', [{ from: '1.3.0', to: '1.4.0' }]);
  expect(() => migrate({ schemaVersion: '1.3.5' })).toThrow(/no format 1.3.5.*one of 1.3.0, 1.4.0/);
});

const branches = ['a', 'b'].map((id) => ({ id, label: id, condition: id }));
const workflow = workflowOf('start>agent agent>pick', [
  step('agent', 'subAgent', { prompt: 'The task', agentDefinition: undefined }),
  step('pick', 'switch', { branches, outputPorts: 2 }),
]);
const readAs = (schemaVersion) => readWorkflow(JSON.stringify({ ...workflow, schemaVersion }));

test.each(['1.3.0', 'v1.3', 1.3, SCHEMA_VERSION])('a file of format %s gets none of the guesses', (version) => {
  expect(readAs(version)).toEqual({ workflow, repairs: [], migrated: false, shellHooks: [] });
});

test('a file below 1.3.0 is read as one of CC Workflow Studio', () => {
  const { repairs, migrated } = readAs('1.2.9');
  expect(migrated).toBe(true);
  expect(repairs.map(({ code }) => code)).toEqual(
    expect.arrayContaining(['SWITCH_DEFAULT_ADDED', 'AGENT_PROMPTS_MOVED']),
  );
});
