import { mkdirSync, readdirSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { FILE_TEXT, fixing } from '../rehearsal/support.ts';
import { createSandbox } from '../support/sandbox.ts';

const [WORKFLOW, SCENARIOS] = ['.runsheet/workflows/sample.json', '.runsheet/tests/sample.yml'];

function projectWith(text) {
  const project = createSandbox();
  onTestFinished(project.remove);
  project.write(WORKFLOW, fixing());
  project.write(SCENARIOS, text);
  return project;
}

it('runs every scenario with no trust, lists what none takes, and writes nothing', async () => {
  const project = projectWith(FILE_TEXT);
  const files = () => [project.root, project.home].flatMap((folder) => readdirSync(folder, { recursive: true }));
  const before = files();
  expect(await project.run(['test', '--coverage'])).toEqual({
    code: 0,
    stderr: '',
    stdout: `${SCENARIOS}
  pass  The tests fail once
  Coverage: 4 of 5 steps, 2 of 3 branches, 1 of 1 failure paths
    Not taken: the branch "no" of "ship"
    Not taken: the step "explain"
1 passed, 0 failed
`,
  });
  expect(files()).toEqual(before);
});

it('counts nothing as covered by a scenario that fails', async () => {
  const project = projectWith(FILE_TEXT.replace('"yes"', '"no"'));
  const { stdout } = await project.run(['test', '--coverage']);
  expect(stdout).toContain('Coverage: 0 of 5 steps, 0 of 3 branches, 0 of 1 failure paths');
});

it('exits 1 on a failure, with both paths, whichever file is named', async () => {
  const project = projectWith(FILE_TEXT.replace('"yes"', '"no"'));
  const { code, stdout } = await project.run(['test', WORKFLOW, SCENARIOS]);
  expect(code).toBe(1);
  expect(stdout).toContain(`
        expected: plan → tests → fix → tests → ship (completed)
        actual:   plan → tests → fix → tests → ship → explain (completed)
0 passed, 1 failed`);
  expect(JSON.parse((await project.run(['test', '--json'])).stdout)).toMatchObject([
    {
      file: SCENARIOS,
      name: 'The tests fail once',
      passed: false,
      status: 'completed',
      path: ['plan', 'tests', 'fix', 'tests', 'ship', 'explain'],
      message: 'After "ship" the run goes to "explain", instead of ending.',
    },
  ]);
});

it('names the line of an unknown name and of broken YAML, and a file with no workflow, and runs the rest', async () => {
  const project = projectWith(`${FILE_TEXT}  - name: Stale\n    steps:\n      shipp: [{}]\n`);
  project.write('.runsheet/workflows/broken.json', fixing());
  project.write('.runsheet/tests/broken.yaml', 'scenarios:\n  - name: a\n   steps: {}\n');
  project.write('.runsheet/tests/gone.yml', FILE_TEXT);
  const { code, stdout, stderr } = await project.run(['test']);
  expect(code).toBe(2);
  expect(stderr).toContain(`${SCENARIOS}: At line 16: There is no step "shipp". Did you mean "ship"?`);
  expect(stderr).toContain('broken.yaml: The YAML is broken at line 3');
  expect(stderr).toContain('gone.yml: There is no .runsheet/workflows/gone.json');
  expect(stdout).toContain('1 passed, 1 failed, and some files could not be run');
  const gone = await project.run(['test', '.runsheet/tests/gone.yml', '--json']);
  expect(JSON.parse(gone.stdout)).toMatchObject([{ file: '.runsheet/tests/gone.yml', status: 'unreadable' }]);
});

it.each(['', '# Soon\n', 'scenarios: []\n'])('exits 2 on the emptied scenario file %j', async (text) => {
  const project = projectWith(text);
  for (const args of [['test'], ['test', WORKFLOW]]) {
    expect(await project.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('has no scenarios') });
  }
});

it('lets no scenario pass on a workflow that has an error', async () => {
  const project = projectWith(FILE_TEXT);
  const workflow = fixing();
  workflow.nodes.find(({ id }) => id === 'fix').data.prompt = 'Fix {{steps.gone}}.';
  project.write(WORKFLOW, workflow);
  const { code, stdout, stderr } = await project.run(['test']);
  expect({ code, stdout }).toEqual({ code: 2, stdout: '' });
  expect(stderr).toMatch(/The workflow has an error.*steps\.gone/);
});

function replaceWithFolder(path) {
  rmSync(path);
  mkdirSync(path);
}

it.each([
  ['a folder', SCENARIOS, replaceWithFolder, ' is a folder. Put a YAML file in its place.'],
  ['too large', SCENARIOS, (path) => truncateSync(path, 2 ** 25), ': The file is over the limit of 20 MB. Shorten it.'],
  ['cut short', WORKFLOW, (path) => writeFileSync(path, '{'), ': The file is cut short'],
])('names a file that is %s by its path in the project', async (_fault, file, spoil, message) => {
  const project = projectWith(FILE_TEXT);
  spoil(join(project.root, file));
  for (const named of [WORKFLOW, SCENARIOS]) {
    const { code, stderr } = await project.run(['test', named]);
    expect(code).toBe(2);
    expect(stderr).toContain(file + message);
    expect(stderr).not.toContain(project.root);
  }
});

it('names a broken link by its path in the project', async () => {
  const project = projectWith(FILE_TEXT);
  rmSync(join(project.root, SCENARIOS));
  symlinkSync('nowhere', join(project.root, SCENARIOS));
  const { stderr } = await project.run(['test', WORKFLOW]);
  expect(stderr).toBe(`${SCENARIOS} is a link that leads nowhere. Fix the link or remove it.\n`);
});
