// Runs the `runsheet` commands of each page, in order, in a project that has the files which they name.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { command } from '../support/audit.ts';
import { ask, installFakeClaude, report } from '../support/fake-claude.ts';
import { CLI, createSandbox, realServer } from '../support/sandbox.ts';
import { step, workflowOf } from '../support/workflows.ts';
import { blocksIn, PAGES } from './support.ts';

let project = {};
beforeEach(() => {
  project = createSandbox();
  writeFileSync(join(project.env.PATH, 'runsheet'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, { mode: 0o755 });
});
afterEach(() => project.remove());

/** Rejects, with the command's output, unless it exits 0. */
async function shell(line) {
  const running = promisify(execFile)('bash', ['-c', line], { cwd: project.root, env: project.env });
  running.child.stdin.end();
  return (await running).stdout;
}

/** The lines that start `runsheet` with arguments. `runsheet` alone serves the editor, which the browser tests start. */
function commandsIn(page) {
  const typed = blocksIn(page, 'sh').flatMap((block) => block.split('\n'));
  const shown = blocksIn(page, 'console').map((block) => block.split('\n')[0].replace('$ ', ''));
  return [...typed, ...shown].filter((line) => /^runsheet +[^ #]/.test(line));
}

function writeWorkflow(name, wires = 'start>work work>end', nodes = [], rest = {}) {
  project.write(`.runsheet/workflows/${name}.json`, workflowOf(wires, nodes, { id: name, name, ...rest }));
}

function writeReview() {
  const options = ['Yes', 'No'].map((label) => ({ id: label, label }));
  const publish = step('publish', 'askUserQuestion', { questionText: 'Publish it?', options });
  writeWorkflow('review', 'start>publish publish.Yes>end publish.No>end', [publish], { inputs: [{ name: 'base' }] });
  project.write(
    '.runsheet/tests/review.yml',
    'scenarios:\n  - { name: Kept, steps: { publish: [{ branch: "No" }] } }\n',
  );
  installFakeClaude(project, [report('start'), ask('Publish it?', ['Yes', 'No'])]);
}

const writeServer = () => project.write('.mcp.json', { mcpServers: { everything: realServer('everything') } });

function writeGate(name, rest) {
  writeWorkflow(name, 'start>check check>end', [command('check', { command: 'true', required: true })], rest);
}

const runReview = () => shell('runsheet run --headless --answer publish=No .runsheet/workflows/review.json');

function writeExample() {
  const [servers, workflow] = blocksIn('docs/example.md', 'json');
  project.write('.mcp.json', servers);
  project.write('.runsheet/workflows/fix-report.json', workflow);
  project.write('.runsheet/tests/fix-report.yml', blocksIn('docs/example.md', 'yaml')[0]);
}

/** What a page expects of the project, beside the workflow `review`. */
const SETUPS = {
  'CHANGELOG.md': () => writeGate('NAME'),
  'docs/example.md': writeExample,
  'docs/export-targets.md': () => shell('runsheet new check-docs && runsheet export .runsheet/workflows/*.json'),
  'docs/first-workflow.md': () => writeWorkflow('triage'),
  'docs/hand-edits.md': () => shell('runsheet export .runsheet/workflows/review.json'),
  'docs/mcp-servers.md': writeServer,
  'docs/mcp-steps.md': () => writeGate('copy', { inputs: [{ name: 'from' }] }),
  'docs/moving-from-cc-workflow-studio.md': () => {
    project.write('.vscode/workflows/review.json', { ...workflowOf('start>end'), schemaVersion: '1.0.0' });
    return shell('node -e "fs.rmSync(\'.runsheet/workflows/review.json\')"');
  },
  'docs/other-agents.md': () => writeGate('review'),
  'docs/past-runs.md': runReview,
  'docs/policies.md': () => shell('runsheet new feature'),
  'docs/running.md': () => writeFileSync(join(project.env.PATH, 'codex'), '#!/bin/sh\n', { mode: 0o755 }),
  'docs/teams.md': () => {
    writeWorkflow('release');
    return shell('git init -b main && git add . && git -c user.name=A -c user.email=a@example.com commit -m First');
  },
  'docs/trust.md': () => {
    writeServer();
    writeGate('review');
    writeGate('release');
    return shell('runsheet export .runsheet/workflows/release.json --user');
  },
};

const SAMPLE_RUN = '3fa85f64';

async function withRealRun(line) {
  if (!line.includes(SAMPLE_RUN)) return line;
  const [{ id }] = JSON.parse(await shell('runsheet history --json'));
  return line.replace(SAMPLE_RUN, id);
}

test.each(PAGES.filter((page) => commandsIn(page).length > 0))(
  'the commands in %s succeed',
  async (page) => {
    writeReview();
    await SETUPS[page]?.();
    for (const line of commandsIn(page))
      await expect(shell(await withRealRun(line)), line).resolves.toBeTypeOf('string');
  },
  120_000,
);

test('the example shows what its workflow exports', async () => {
  writeExample();
  const skill = await shell('runsheet export .runsheet/workflows/fix-report.json --stdout');
  const body = skill.replace(/^---\n.*?\n---\n/s, '').trim();
  expect(blocksIn('docs/example.md', 'markdown')).toEqual([body]);
});
