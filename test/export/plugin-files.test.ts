import { expect, test } from 'vitest';
import { exportOwnFiles } from '../../src/export/index.ts';
import { pluginOf } from '../../src/export/plugin.ts';
import { workflowOf } from '../support/workflows.ts';
import { chain, detailed, READER } from './support.ts';

/** A workflow that was opened from the plugin in `folder`, and uses a script in that plugin's root. */
function memberFrom(folder, name) {
  const attachments = [
    { name: 'check', path: `${folder}/scripts/check.sh`, as: 'scripts/check.sh', inPluginRoot: true },
  ];
  const workflow = workflowOf('start>a a>end', [], { name, attachments });
  const attached = { check: { text: `echo ${folder}`, executable: true } };
  const { files } = exportOwnFiles(workflow, { target: 'claude-plugin', pluginName: 'tools', attached });
  return { workflow, files };
}

test('workflows from one plugin share one copy of its script', () => {
  const members = [memberFrom('old', 'a'), memberFrom('old', 'b'), memberFrom('old', 'c')];
  const scripts = pluginOf('tools', members).filter(({ path }) => path === 'scripts/check.sh');
  expect(scripts.map(({ text }) => text)).toEqual(['echo old']);
});

test('a different script at the same path is a conflict, even after two workflows that share theirs', () => {
  const members = [memberFrom('old', 'a'), memberFrom('old', 'b'), memberFrom('other', 'c')];
  expect(() => pluginOf('tools', members)).toThrow('The workflows "a" and "c" would both write scripts/check.sh.');
});

test('the README lists a server that only a direct step calls', () => {
  const workflow = chain([detailed('add', READER, { a: 1 }, { direct: true })]);
  const readme = pluginOf('tools', [{ workflow, files: [] }]).find(({ path }) => path === 'README.md');
  expect(readme.text).toContain('MCP servers, set up under these names: `calc`.');
});
