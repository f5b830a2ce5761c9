import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { dataPath } from '../../src/project/data-path.ts';
import { NOT_LOADED, readNote, writeNote, writeSessionFile } from '../../src/runs/notes.ts';
import { runFile } from '../../src/runs/places.ts';
import { createSandbox } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { install } from './support.ts';

it('a note with the field names of version 0.1.0 is read, and is written back the same', () => {
  const key = { name: 'gate', session: 'one' };
  const path = dataPath('sessions', 'one', 'gate.json');
  const common = { root: '/project', file: '/project/run.json', allowed: [], loadedIn: '7' };
  const stored = { ...common, keptIn: '8' };
  const note = { ...common, pluginProcess: '8' };

  writeSessionFile(path, stored);
  expect(readNote(key)).toEqual(note);
  writeNote(key, note);
  expect(JSON.parse(readFileSync(path, 'utf8'))).toEqual(stored);
});

it("a report knows that hooks run, although the export's hook rewrote the note while the plugin's saw it", async () => {
  const project = createSandbox();
  onTestFinished(project.remove);
  const gate = step('gate', 'shell', { command: 'true', required: true });
  await install(project, workflowOf('start>work work>gate gate>end', [gate]), {});
  const skill = join(project.root, '.claude/skills/sample');
  const claude = { CLAUDE_PID: '7', CLAUDE_CODE_SESSION_ID: 'one' };
  function hook(eventName, fields, pluginRoot, ...options) {
    const input = JSON.stringify({ session_id: 'one', cwd: project.root, ...fields });
    const variables = { ...claude, CLAUDE_PLUGIN_ROOT: pluginRoot };
    return project.run(['hook', eventName, '--protocol', '1', ...options, '--json'], { input, variables });
  }
  // A run that Runsheet starts has a note before the export is loaded, and the plugin takes it over at the prompt.
  const file = runFile(project.root, { name: 'sample', session: 'one' });
  const note = { root: project.root, file, allowed: [], loadedIn: NOT_LOADED };
  writeSessionFile(join(project.env.RUNSHEET_HOME, 'sessions/one/sample.json'), note);
  await hook('UserPromptSubmit', { prompt: '/sample' }, '/plugin', '--plugin');

  // The export's hook reads the skill between reading and writing the note. A named pipe holds it there.
  const entry = join(skill, 'SKILL.md');
  renameSync(entry, `${entry}.whole`);
  execFileSync('mkfifo', [entry]);
  const report = { tool_name: 'Bash', tool_input: { command: 'runsheet step sample.one start' } };
  const exportsHook = hook('PreToolUse', report, skill, '--workflow', 'sample');
  const pipe = await open(entry, 'w');
  renameSync(`${entry}.whole`, entry);
  await hook('PreToolUse', report, '/plugin', '--plugin');
  await pipe.writeFile(readFileSync(entry));
  await pipe.close();
  await exportsHook;

  const { code, stdout } = await project.run(['step', 'sample.one', 'start'], { variables: claude });
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Next: `work`/)]);
});
