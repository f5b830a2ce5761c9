import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readLibrary } from '../../src/project/library.ts';
import { useProject } from '../mcp/support/project.ts';

const project = useProject();

it('is empty where there is nothing', async () => {
  expect(await readLibrary(project.root)).toEqual({ skills: [], agents: [] });
});

it('lists skills with CRLF, a byte order mark, and broken or no frontmatter', async () => {
  project.write(
    '.claude/skills/a/SKILL.md',
    '\uFEFF---\r\nname: review\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\nBody',
  );
  project.write('.claude/skills/b/SKILL.md', '---\ndescription: Use when: it breaks\n---\n');
  project.write('.claude/skills/c/notes.md', 'Not a skill');
  project.writeHome('.claude/skills/mine/SKILL.md', 'No frontmatter');
  expect((await readLibrary(project.root)).skills).toEqual([
    { name: 'review', description: 'Two lines', scope: 'project', path: '.claude/skills/a/SKILL.md' },
    { name: 'b', description: 'Use when: it breaks', scope: 'project', path: '.claude/skills/b/SKILL.md' },
    { name: 'mine', description: '', scope: 'user', path: '~/.claude/skills/mine/SKILL.md' },
  ]);
});

it('finds agents in nested folders, and survives a loop of links', async () => {
  project.write('.claude/agents/team/file.md', '---\nname: tester\ndescription: Tests\n---\n');
  symlinkSync('..', join(project.root, '.claude/agents/team/up'));
  expect((await readLibrary(project.root)).agents).toEqual([
    { name: 'tester', description: 'Tests', scope: 'project', path: '.claude/agents/team/file.md' },
  ]);
});

it('reads marked UTF-16, and lists a skill in another encoding with the cause', async () => {
  const text = '---\ndescription: Café\n---\n';
  project.write('.claude/skills/a/SKILL.md', Buffer.from(`\uFEFF${text}`, 'utf16le'));
  project.write('.claude/skills/b/SKILL.md', Buffer.from(text, 'latin1'));
  expect((await readLibrary(project.root)).skills).toMatchObject([
    { name: 'a', description: 'Café' },
    { name: 'b', description: expect.stringContaining('line 2, column 17 is not UTF-8') },
  ]);
});
