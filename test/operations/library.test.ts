import { expect, it, vi } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { chain } from '../export/support.ts';
import { useProject } from '../mcp/support/project.ts';
import { installPlugin } from '../support/plugins.ts';
import { step } from '../support/workflows.ts';

const project = useProject();
const compile = (nodes, target = 'claude-skill') =>
  compileExport(project.root, { workflow: chain(nodes), file: 'sample.json', target });
const problems = async (...request) => (await compile(...request)).readiness.problems;
const skill = (name, data) => step('a', 'skill', { name, ...data });
const agent = (data) => step('a', 'subAgent', { prompt: 'Go', ...data });

it.each([
  ['a user-only skill', skill('manual'), /^LIBRARY_REFUSED .*disable-model-invocation/],
  ['a hidden skill', skill('twin', { skillPath: '.claude/skills/twin/SKILL.md' }), /^LIBRARY_REFUSED .*hides it/],
  ['a plugin’s skill by its bare name', skill('lint'), /^LIBRARY_UNKNOWN .*Did you mean "kit:lint"/],
  [
    'an agent that is not loaded',
    agent({ commandFilePath: '.claude/agents/bare.md' }),
    /^LIBRARY_REFUSED .*"description"/,
  ],
  ['an agent that is gone', agent({ commandFilePath: '.claude/agents/x.md' }), /^LIBRARY_UNKNOWN /],
  ['a skill by its folder', skill('folder'), /^$/],
  ['a skill by its name', skill('named'), /^$/],
  ['a plugin’s skill in an older file', skill('lint', { pluginName: 'kit' }), /^$/],
  ['a bundled skill', skill('code-review'), /^$/],
  ['a built-in agent', agent({ builtInType: 'explore' }), /^$/],
])('judges a step on %s', async (_, node, verdict) => {
  project.write('.claude/skills/manual/SKILL.md', '---\ndisable-model-invocation: true\n---\n');
  project.write('.claude/skills/folder/SKILL.md', '---\nname: named\n---\n');
  project.write('.claude/skills/twin/SKILL.md', 'Ours');
  project.writeHome('.claude/skills/twin/SKILL.md', 'Mine');
  project.write('.claude/agents/bare.md', 'No frontmatter');
  installPlugin(project, 'kit@shop', { 'skills/lint/SKILL.md': 'Body' });
  expect((await problems([node])).map(({ code, message }) => `${code} ${message}`).join()).toMatch(verdict);
  expect(await problems([node], 'agent-skill')).toEqual([]);
});

it('warns of what would run in place of an export', async () => {
  const hiders = async (target) => (await problems([step('a')], target)).map(({ message }) => message).join();
  project.writeHome('.claude/commands/sample.md', 'Mine');
  expect(await hiders('claude-skill')).toBe('');
  expect(await hiders('claude-command')).toContain('~/.claude/commands/sample.md');
  await writeExport(project.root, await compile([step('a')]));
  expect(await hiders('claude-skill')).toBe('');
  expect(await hiders('claude-command')).toContain('an earlier export as a skill');
  project.writeHome('.claude/skills/sample/SKILL.md', 'Mine');
  expect(await hiders('claude-skill')).toContain('~/.claude/skills/sample/SKILL.md');
  expect(await hiders('agent-skill')).toBe('');
});

it('a project whose path begins like the user’s folder is still the project', async () => {
  vi.stubEnv('CLAUDE_CONFIG_DIR', project.root.slice(0, -1));
  await writeExport(project.root, await compile([step('a')]));
  const [problem] = await problems([step('a')], 'claude-command');
  expect(problem.message).toContain('an earlier export as a skill');
});
