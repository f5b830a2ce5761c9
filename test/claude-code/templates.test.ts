// The templates that bring a server, run in a real Claude Code against that server.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { latestRun } from '../runs/support.ts';
import { realServer } from '../support/sandbox.ts';
import { CLAUDE, call, claudeProject, play, report } from './support.ts';

const FILE = '.runsheet/workflows/sample.json';

/** Starts from the template as a user would, but with the installed server in place of a download. */
async function projectFrom(template, name, installed) {
  const project = claudeProject();
  await project.run(['new', template, 'sample']);
  const { mcpServers } = JSON.parse(project.read('.mcp.json'));
  project.write('.mcp.json', { mcpServers: { [name]: { ...mcpServers[name], ...installed } } });
  await project.run(['trust', name, FILE]);
  expect(await project.run(['export', FILE])).toMatchObject({ code: 0 });
  return project;
}

describe.runIf(CLAUDE)('in Claude Code', () => {
  it('index-docs reads every document within one report', async () => {
    const project = await projectFrom('index-docs', 'project-files', realServer('filesystem', '.'));
    execFileSync('git', ['init', '-q'], { cwd: project.root, env: project.env });
    project.write('docs/install.md', '# Installing\n');
    project.write('docs/día a día.md', '# Daily use\n');

    const received = await play(project, [report('start'), report('write-index')]);
    expect(received[1]).toMatch(/día a día\.md/);
    expect(received[1]).toMatch(/Daily use.*Installing/s);
    expect((await latestRun(project)).status).toBe('completed');
  });

  it('recall-fixes keeps its notes in the home folder, and finds them again', async () => {
    const project = await projectFrom('recall-fixes', 'fix-notes', realServer('memory'));
    const entities = [{ name: 'Port in use', entityType: 'fix', observations: ['EADDRINUSE'] }];
    const search = call('mcp__fix-notes__search_nodes', { query: 'EADDRINUSE' });
    const script = [search, call('mcp__fix-notes__create_entities', { entities }), search];
    const received = await play(project, script, { prompt: '/sample EADDRINUSE', allow: ['mcp__fix-notes'] });
    expect(received[0]).toContain('mcp__fix-notes__search_nodes');
    expect(received[1]).not.toContain('Port in use');
    expect(received[3]).toContain('Port in use');
    expect(readFileSync(join(project.home, '.fix-notes.jsonl'), 'utf8')).toContain('Port in use');
  });
});
