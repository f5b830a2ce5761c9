// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write their variables this way
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { callOnce } from '../../src/mcp/call-once.ts';
import { cutResult, resultText } from '../../src/mcp/result.ts';
import { realServer } from '../support/sandbox.ts';
import { eventually, faultyServer, isRunning, PATIENCE, useProject } from './support/project.ts';

const project = useProject();
const tools = (name) => project.hub.tools(name, PATIENCE);
const toolNames = async (name) => (await tools(name)).tools.map((tool) => tool.name);
const text = async (...call) => resultText(await project.hub.call(...call));
const once = (server, tool, args = {}) => callOnce(project.root, { server, tool, arguments: args });

describe('real servers', () => {
  it('calls everything, filesystem and memory side by side, never from a cache', async () => {
    const memory = { ...realServer('memory'), env: { MEMORY_FILE_PATH: join(project.root, 'memory.jsonl') } };
    project.define({ everything: realServer('everything'), files: realServer('filesystem', '.'), memory });
    project.hub.connect();
    expect(project.hub.list().servers.map(({ status }) => status)).toEqual(['connecting', 'connecting', 'connecting']);
    expect(await text('everything', 'get-sum', { a: 2, b: 3 })).toContain('5');
    const image = (await project.hub.call('everything', 'get-tiny-image', {})).content[1];
    expect(image).toMatchObject({ type: 'image', mimeType: 'image/png' });
    for (const content of ['first', 'second']) {
      project.write('note.txt', content);
      expect(await text('files', 'read_text_file', { path: 'note.txt' })).toBe(content);
    }
    expect((await project.hub.call('files', 'read_text_file', { path: 'missing' })).isError).toBe(true);
    const entities = [{ name: 'a', entityType: 'b', observations: [] }];
    await project.hub.call('memory', 'create_entities', { entities });
    expect((await project.hub.call('memory', 'read_graph', {})).structuredContent.entities).toEqual(entities);
  });

  it('offers the project as a root, unless the command names its own folders', async () => {
    project.write('inner/note.txt', 'Hello');
    project.define({ open: realServer('filesystem'), narrow: realServer('filesystem', 'inner') });
    const read = (server, path) => once(server, 'read_text_file', { path: join(project.root, path) });
    expect(resultText(await read('open', 'inner/note.txt'))).toBe('Hello');
    expect(resultText(await read('narrow', 'inner/note.txt'))).toBe('Hello');
    expect(resultText(await read('narrow', '.mcp.json'))).toContain('Access denied');
  });

  it('lets a server take up its root before the first call', async () => {
    project.define({ rooted: faultyServer('rooted') });
    expect(resultText(await once('rooted', 'pid', {}))).toBe('project');
  });

  it('masks what get-env echoes', async () => {
    vi.stubEnv('INHERITED_TOKEN', 'inherited-hunter2');
    project.define({ everything: { ...realServer('everything'), env: { OWN: 'own "hunter2"' } } });
    expect(JSON.parse(await text('everything', 'get-env', {}))).toMatchObject({
      OWN: '••••',
      INHERITED_TOKEN: '••••',
      CLAUDE_PROJECT_DIR: project.root,
    });
  });

  it('runs a tool that must be a task', async () => {
    project.define({ everything: realServer('everything') });
    expect(await text('everything', 'simulate-research-query', { topic: 'tides' })).toContain('tides');
  });

  it('checks a one-shot call’s arguments, and refuses its requests for input', async () => {
    project.define({ everything: realServer('everything') });
    await expect(once('everything', 'get-sum', { a: '1' })).rejects.toThrow('a: Must be a number. Fill in b.');
    await expect(once('everything', 'trigger-elicitation-request')).rejects.toThrow('nobody can answer here');
  });

  it('asks for inputs, and remembers them only if told to', async () => {
    const inputs = [{ id: 'key', type: 'promptString', password: true, default: 'not-shown' }];
    project.define({ everything: { ...realServer('everything'), env: { GIVEN: '${input:key}' } } }, { inputs });
    expect(project.info('everything')).toMatchObject({
      status: 'unavailable',
      inputs: [{ id: 'key', password: true, default: undefined }],
    });
    project.hub.answerInputs('everything', { key: 'pin1' }, false);
    expect(JSON.parse(await text('everything', 'get-env', {})).GIVEN).toBe('••••');
    await expect(once('everything', 'get-env')).rejects.toThrow('needs a value for "key"');
    project.hub.answerInputs('everything', { key: 'pin1' }, true);
    expect(resultText(await once('everything', 'echo', { message: 'pin1' }))).toBe('Echo: ••••');
    const folder = join(project.env.RUNSHEET_HOME, 'inputs');
    expect(readdirSync(folder).map((file) => statSync(join(folder, file)).mode & 0o777)).toEqual([0o600]);
    project.hub.forget('everything');
    expect([readdirSync(folder).length, project.info('everything').inputs.length]).toEqual([0, 1]);
  });
});

describe('connecting', () => {
  it('starts a server only when asked, keeps it, and starts it again after a crash', async () => {
    project.define({ one: faultyServer() });
    expect(project.info('one').status).toBe('idle');
    const pid = await text('one', 'pid', {});
    project.hub.refresh();
    expect(await text('one', 'pid', {})).toBe(pid);
    await expect(text('one', 'crash', {})).rejects.toThrow(/exited with code 7.*Out of cheese/s);
    expect(project.info('one')).toMatchObject({ status: 'unavailable', stderr: 'Out of cheese' });
    expect(await toolNames('one')).toEqual([]);
    expect(await text('one', 'pid', {})).not.toBe(pid);
  });

  it('gives each dead server its reason, and the others work', async () => {
    project.define({
      unset: { ...faultyServer(), env: { T: '${UNSET}' } },
      missing: { command: 'no-such-program' },
      folder: { ...faultyServer(), cwd: 'nowhere' },
      dies: { ...faultyServer('dies'), env: { API_TOKEN: 'hunter2' } },
      stuck: faultyServer('stuck'),
      toolless: faultyServer('toolless'),
    });
    const servers = await Promise.all(project.hub.list().servers.map(async ({ name }) => (await tools(name)).server));
    const unavailable = (reason) => ({ status: 'unavailable', reason: expect.stringContaining(reason) });
    expect(servers).toMatchObject([
      unavailable('UNSET'),
      unavailable('"no-such-program" was not found'),
      unavailable('nowhere does not exist'),
      { ...unavailable('exited with code 3'), stderr: 'Cannot log in with ••••' },
      unavailable('cursor does not advance'),
      { status: 'available', toolCount: 0 },
    ]);
  });

  it('marks a silent server, which becomes available by itself if it was only slow', async () => {
    project.define({ slow: faultyServer('slow') });
    expect((await project.hub.tools('slow')).server).toMatchObject({
      status: 'unavailable',
      reason: expect.stringContaining('not answered within 4 s'),
    });
    project.changes.length = 0;
    project.write('go', '');
    await eventually(() => expect(project.changes).toEqual(['slow']));
    expect(project.info('slow').status).toBe('available');
  });

  it('follows pages, list_changed and the config’s tool filter', async () => {
    project.define({
      pages: faultyServer('pages'),
      one: { ...faultyServer(), includeTools: ['grow', 'new', 'pid'], excludeTools: ['pid'] },
    });
    expect(await toolNames('pages')).toEqual(['after-undefined', 'after-', 'after-two']);
    await text('one', 'grow', {});
    await eventually(async () => expect(await toolNames('one')).toEqual(['grow', 'new']));
  });

  it('lists the siblings of a malformed tool', async () => {
    project.define({ one: faultyServer('malformed') });
    const { tools: listed, skipped } = await tools('one');
    const plain = { description: '', inputSchema: { type: 'object' } };
    expect(listed).toEqual([
      { name: 'good', ...plain },
      { name: 'odd', ...plain, annotations: { title: 'Odd' } },
    ]);
    expect(skipped).toHaveLength(3);
  });

  it('ends a server that ignores signals, behind a shell', async () => {
    const { command, args } = faultyServer('stubborn');
    project.define({ one: { command: 'sh', args: ['-c', '"$@"; true', 'sh', command, ...args] } });
    const pid = await text('one', 'pid', {});
    expect(isRunning(pid)).toBe(true);
    await project.hub.close();
    await eventually(() => expect(isRunning(pid)).toBe(false));
  });
});

describe('a call that goes wrong', () => {
  const define = () => project.define({ one: { ...faultyServer(), env: { API_TOKEN: 'hunter2' } } });

  it('times out, tells the server, and keeps the connection', async () => {
    define();
    const pid = await text('one', 'pid', {});
    await expect(text('one', 'hang', {}, { timeoutSeconds: 0.1 })).rejects.toThrow('did not finish within 0.1 s');
    expect(await text('one', 'pid', {})).toBe(pid);
    expect(project.exists('cancelled')).toBe(true);
  });

  it('survives a flood of stderr, and shows its end', async () => {
    define();
    const { message } = await text('one', 'flood', {}).catch((error) => error);
    expect(message).toMatch(/exited with code 1.*The last line$/s);
    expect(message.length).toBeLessThan(2500);
  });

  it('cuts 20 MB and says so, and refuses 70', async () => {
    define();
    const result = cutResult(await project.hub.call('one', 'large', { megabytes: 20 }));
    expect(result.cut).toBe('The result is 20.0 MB, so it was cut.');
    expect(resultText(result)).toHaveLength(200_001);
    await expect(text('one', 'large', { megabytes: 70 })).rejects.toThrow('over 64 MB');
  });

  it('shows unknown content, masks a protocol error, and suggests a tool', async () => {
    define();
    expect(JSON.parse(await text('one', 'odd', {}))).toEqual({ type: 'hologram', depth: 3 });
    await expect(text('one', 'refuse', {})).rejects.toThrow('Bad key ••••');
    await expect(text('one', 'crsh', {})).rejects.toThrow('Did you mean "crash"?');
  });
});
