import { spawnSync } from 'node:child_process';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { importPackage } from './calls.ts';
import { releasedProject, SHIP, STORED, TARGETS, TOUR } from './project.ts';

const RUNS_MS = 90_000;

let project: ReturnType<typeof releasedProject>;
beforeEach(() => {
  project = releasedProject();
});
afterEach(() => project.remove());

const storedRun = (session) => JSON.parse(STORED[`.runsheet/runs/ship.${session}.json`]).record;
const history = async () => JSON.parse((await project.run(['history', '--json'])).stdout);
const outcomesOf = ({ hooks }) => hooks.map(({ name, status }) => `${name} ${status}`);

it.each([TOUR, SHIP])('%s opens whole, with no repair and no error', async (file) => {
  const { readWorkflow, serializeWorkflow, validateWorkflow } = await importPackage();
  const { workflow, repairs } = readWorkflow(STORED[file]);
  expect(repairs).toEqual([]);
  expect(validateWorkflow(workflow).filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(serializeWorkflow({ ...workflow, schemaVersion: '1.3.0' })).toBe(STORED[file]);
});

it.each(TARGETS)('the record of a %s export lets a later one replace its files', async (target) => {
  for (const file of [TOUR, SHIP]) project.write(file, STORED[file].replaceAll('"prompt": "', '"prompt": "Reworded. '));
  const { code, stderr } = await project.run(['export', TOUR, SHIP, '--target', target]);
  expect(code, stderr).toBe(0);
  for (const name of ['tour', 'ship']) {
    const paths = Object.keys(JSON.parse(STORED[`.runsheet/exports/${name}.${target}.json`]).files);
    expect(paths.map(project.read).join()).toContain('Reworded.');
  }
});

it('an export record still tells a hand edit', async () => {
  const skill = '.claude/skills/ship/SKILL.md';
  project.write(skill, `${STORED[skill]}My own line\n`);
  expect((await project.run(['export', SHIP])).code).toBe(1);
  expect(project.read(skill)).toContain('My own line');
});

it('trust still holds for the server, the MCP hooks and the shell hooks, until they change', async () => {
  const exported = () => project.run(['export', TOUR, SHIP, '--stdout']);
  const before = await exported();
  expect([before.stdout, before.stderr]).toEqual([
    expect.stringContaining('echo written'),
    expect.not.stringContaining('UNTRUSTED'),
  ]);
  project.write(TOUR, STORED[TOUR].replace('echo written', 'echo written twice'));
  project.write(SHIP, STORED[SHIP].replace('"Issue ', '"Ticket '));
  project.write('.mcp.json', { mcpServers: { everything: { command: 'other' } } });
  const after = await exported();
  expect(after.stdout).not.toContain('echo written');
  expect(after.stderr).toMatch(/EXPORT_SERVER_UNTRUSTED.*"announce" fails until you trust it/s);
});

it('history shows every run, and the finished ones whole', async () => {
  expect(await history()).toMatchObject([{ id: storedRun('live').id }, storedRun('cancelled'), storedRun('done')]);
});

describe('the released export', () => {
  const [, frontmatter, body] = STORED['.claude/skills/ship/SKILL.md'].split(/^---$/m);
  const [start, report] = body.match(/^runsheet step .*/gm);

  /** Plays Claude Code's part with the export's own command lines. */
  function sessionOf(id) {
    const env = { ...project.env, CLAUDE_SESSION_ID: id };
    const sh = (line, input) => spawnSync('sh', ['-c', line], { cwd: project.root, env, input, encoding: 'utf8' });
    function succeed(line) {
      const { status, stdout, stderr } = sh(line);
      expect(status, `${line}: ${stdout}${stderr}`).toBe(0);
      return stdout;
    }
    return {
      start: (issue) => succeed(start.replace('VALUE', issue)),
      report: (...reports) => reports.map((words) => succeed(report.replace('NAME', words))).at(-1),
      send(event, fields) {
        const input = JSON.stringify({ session_id: id, cwd: project.root, hook_event_name: event, ...fields });
        return sh(parse(frontmatter).hooks[event][0].hooks[0].command, input);
      },
    };
  }

  it('drives a new run to its end', { timeout: RUNS_MS }, async () => {
    const claude = sessionOf('new');
    const tool = (tool_name, tool_input) => ({ tool_name, tool_input, tool_use_id: tool_name, tool_response: 'Fine' });
    expect(claude.start('10')).toContain('Echo: Issue 10');
    const approval = claude.send('PreToolUse', tool('Bash', { command: 'runsheet step ship.new plan' }));
    expect(JSON.parse(approval.stdout).hookSpecificOutput.permissionDecision).toBe('allow');
    claude.report("plan --output 'Add a flag'", 'code');
    expect(JSON.parse(claude.send('Stop').stdout)).toMatchObject({
      decision: 'block',
      reason: expect.stringContaining('docs'),
    });
    claude.report('docs --wait');
    expect(claude.send('Stop')).toMatchObject({ status: 0, stdout: '' });
    expect(claude.send('UserPromptSubmit', { prompt: 'Go on' }).status).toBe(0);
    claude.send('PreToolUse', tool('Write', { file_path: 'a.md' }));
    claude.report('docs');
    claude.send('PostToolUse', tool('mcp__everything__echo', { message: 'Two files' }));
    claude.report('docs --pass audit', 'test', 'passed --branch no', 'test', 'passed --branch yes');
    claude.report('confirm --branch ship', "confirm --fail count --reason 'No lines'");
    expect(claude.report('merge')).toContain('Echo: Issue 10: Add a flag');
    expect(claude.send('Stop')).toMatchObject({ status: 0, stdout: '' });
    const [run] = await history();
    expect([run.status, ...outcomesOf(run)]).toEqual([
      'completed',
      'announce passed',
      'before-write passed',
      'audit passed',
      'count failed',
      'report passed',
    ]);
  });

  it.each([
    ['as it was', false],
    ['after a new export', true],
  ])('finishes the run that was under way, %s', { timeout: RUNS_MS }, async (_when, exportsAgain) => {
    if (exportsAgain) expect((await project.run(['export', SHIP])).code).toBe(0);
    const claude = sessionOf('live');
    expect(JSON.parse(claude.send('Stop').stdout)).toMatchObject({
      decision: 'block',
      reason: expect.stringContaining('audit'),
    });
    // The call that the audit needs, and the values that the last hook echoes, were stored by the release.
    claude.report('docs --pass audit', 'test', 'passed --branch yes');
    expect(claude.report('confirm --branch hold')).toContain('Echo: Issue 9: Mend the parser');
    const { id, steps } = storedRun('live');
    const run = (await history()).find((one) => one.id === id);
    expect([run.status, ...outcomesOf(run)]).toEqual(['completed', 'announce passed', 'audit passed', 'report passed']);
    expect(run.steps.slice(0, steps.length)).toMatchObject(steps);
  });
});
