import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readLibrary } from '../../src/project/library.ts';
import { useProject } from '../mcp/support/project.ts';
import { installPlugin } from '../support/plugins.ts';

const project = useProject();

it('is empty where there is nothing', () => {
  expect(readLibrary(project.root)).toEqual({ skills: [], agents: [], refused: { skills: [], agents: [] } });
});

it('lists skills with CRLF, a byte order mark, and broken or no frontmatter', () => {
  project.write(
    '.claude/skills/a/SKILL.md',
    '\uFEFF---\r\nname: review\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\nBody',
  );
  project.write('.claude/skills/b/SKILL.md', '---\ndescription: Use when: it breaks\n---\n');
  project.write('.claude/skills/c/notes.md', 'Not a skill');
  project.writeHome('.claude/skills/mine/SKILL.md', 'No frontmatter');
  expect(readLibrary(project.root).skills).toEqual([
    { name: 'a', alias: 'review', description: 'Two lines', scope: 'project', path: '.claude/skills/a/SKILL.md' },
    { name: 'b', description: 'Use when: it breaks', scope: 'project', path: '.claude/skills/b/SKILL.md' },
    { name: 'mine', description: '', scope: 'user', path: '~/.claude/skills/mine/SKILL.md' },
  ]);
});

it('finds agents in nested folders, and survives a loop of links', () => {
  project.write('.claude/agents/team/file.md', '---\nname: tester\ndescription: Tests\n---\n');
  symlinkSync('..', join(project.root, '.claude/agents/team/up'));
  expect(readLibrary(project.root).agents).toEqual([
    { name: 'tester', description: 'Tests', scope: 'project', path: '.claude/agents/team/file.md' },
  ]);
});

it('reads marked UTF-16, and refuses a skill in another encoding with the cause', () => {
  const text = '---\ndescription: Café\n---\n';
  project.write('.claude/skills/a/SKILL.md', Buffer.from(`\uFEFF${text}`, 'utf16le'));
  project.write('.claude/skills/b/SKILL.md', Buffer.from(text, 'latin1'));
  expect(readLibrary(project.root)).toMatchObject({
    skills: [{ name: 'a', description: 'Café' }],
    refused: { skills: [{ name: 'b', refusal: expect.stringContaining('line 2, column 17 is not UTF-8') }] },
  });
});

const page = (...lines) => `---\n${lines.join('\n')}\n---\nBody`;
const names = (items) => items.map(({ name }) => name);

it('names a plugin’s skills, commands and agents as Claude Code does', () => {
  installPlugin(project, 'listed@shop', {
    '.claude-plugin/plugin.json': { name: 'kit', skills: './extra', commands: ['./more/c.md'] },
    'skills/folder/SKILL.md': page('name: other'),
    'extra/added/SKILL.md': 'Body',
    'more/c.md': 'Body',
    'commands/replaced.md': 'Body',
    'agents/plain.md': 'Body',
    'agents/team/file.md': page('name: tester'),
  });
  const { skills, agents } = readLibrary(project.root);
  expect(names(skills)).toEqual(['kit:folder', 'kit:added', 'kit:c']);
  expect(skills[0]).toMatchObject({ alias: 'kit:other', scope: 'plugin' });
  expect(names(agents)).toEqual(['kit:plain', 'kit:team:tester']);
});

it('takes commands for skills, and looks as far up as the git root', () => {
  project.write('.git/HEAD', '');
  project.write('.claude/commands/a/b.md', 'Body');
  project.write('../.claude/skills/beyond/SKILL.md', 'Body');
  expect(readLibrary(join(project.root, 'app')).skills).toMatchObject([
    { name: 'a:b', path: '../.claude/commands/a/b.md' },
  ]);
});

it('offers only what the model may run, and says why not the rest', () => {
  project.write('.claude/settings.json', {
    skillOverrides: { off: 'off', terse: 'name-only' },
    permissions: { deny: ['Skill(denied)', 'Agent(denied)'] },
  });
  for (const name of ['denied', 'off', 'terse', 'twin']) project.write(`.claude/skills/${name}/SKILL.md`, 'Body');
  project.write(
    '.claude/skills/manual/SKILL.md',
    page('description: Use when: asked', 'disable-model-invocation: yes'),
  );
  project.writeHome('.claude/skills/twin/SKILL.md', 'Body');
  for (const name of ['a:b', 'denied', 'twin'])
    project.write(`.claude/agents/${name[0]}.md`, page(`name: ${name}`, 'description: d'));
  project.write('.claude/agents/mute.md', page('name: mute'));
  for (const name of ['mute', 'twin'])
    project.writeHome(`.claude/agents/${name}.md`, page(`name: ${name}`, 'description: d'));
  const { skills, agents, refused } = readLibrary(project.root);
  const scoped = (items) => items.map(({ name, scope }) => `${name} ${scope}`);
  expect([scoped(skills), scoped(agents)]).toEqual([
    ['terse project', 'twin user'],
    ['twin project', 'mute user'],
  ]);
  expect([...refused.skills, ...refused.agents].map(({ refusal }) => refusal)).toEqual(
    [
      'denies Skill(denied)',
      'disable-model-invocation',
      'skillOverrides',
      '~/.claude/skills/twin/SKILL.md has the same name',
      'no ":"',
      'denies Agent(denied)',
      '"description"',
      '.claude/agents/t.md has the same name',
    ].map((cause) => expect.stringContaining(cause)),
  );
});
