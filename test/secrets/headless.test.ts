import { expect, it, onTestFinished } from 'vitest';
import { FILE } from '../runs/support.ts';
import { ask, installFakeClaude, report, say } from '../support/fake-claude.ts';
import { createSandbox } from '../support/sandbox.ts';
import { workflowOf } from '../support/workflows.ts';
import { noise } from './support.ts';

it('a headless run masks a secret that it was given, or that a report has brought, wherever the agent repeats it', async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  const [given, reported, found] = [noise(14, 1), 'blue moon', noise(14, 2)];
  const all = `${given}, ${reported} and ${found}`;
  installFakeClaude(project, [
    report(`start --input 'db_password=${reported}'`),
    report(`a --output 'token=${found}'`),
    say(`I have ${all}.`),
    ask(`Use ${all}?`, ['Yes', 'No']),
  ]);
  const inputs = [{ name: 'db_password' }, { name: 'api_token' }];
  project.write(FILE, workflowOf('start>a a>b b>end', [], { inputs }));
  const { stdout, stderr } = await project.run(['run', '--headless', '--json', '--input', `api_token=${given}`, FILE]);
  expect(stderr).toContain('> I have ••••, •••• and ••••.');
  expect(JSON.parse(stdout)[0].reason).toContain('"Use ••••, •••• and ••••?"');
  for (const secret of [given, reported, found]) expect(stdout + stderr).not.toContain(secret);
});
