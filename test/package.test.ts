import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import manifest from '../package.json';
import { CLI, createSandbox, REPO } from './support/sandbox.ts';
import { workflowOf } from './support/workflows.ts';

const INSTALL_MS = 600_000;
const run = (cwd, command, ...args) => promisify(execFile)(command, args, { cwd });
// npm tells its scripts where it is, and where its settings and cache are, so it works under the scratch HOME.
const npm = (cwd, ...args) => run(cwd, process.execPath, process.env.npm_execpath, ...args);

const PROGRAM = `
import { readFileSync } from 'node:fs';
import { exportWorkflow, readWorkflow, validateWorkflow } from 'runsheet';

const { workflow } = readWorkflow(readFileSync('flow.json'));
const prompts = workflow.nodes.flatMap((node) => (node.type === 'prompt' ? [node.data.prompt.trim()] : []));
console.log(prompts[0], validateWorkflow(workflow).length, exportWorkflow(workflow).files[0]?.path);
// @ts-expect-error: the types know the targets
export const misuse = () => exportWorkflow(workflow, { target: 'pdf' });
`;

/** The checkout's files in a repository of their own, so that building them disturbs no other test. */
const source = createSandbox();
beforeAll(async () => {
  const { stdout } = await run(REPO, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of stdout.split('\0').filter((file) => file && existsSync(join(REPO, file)))) {
    cpSync(join(REPO, file), join(source.root, file));
  }
  await run(source.root, 'git', 'init');
  await run(source.root, 'git', 'add', '.');
  await run(source.root, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.test', 'commit', '-m', 'All');
  symlinkSync(join(REPO, 'node_modules'), join(source.root, 'node_modules'), 'junction');
});
afterAll(source.remove);

describe.each([
  ['npm pack', () => npm(source.root, 'pack').then(() => join(source.root, `runsheet-${manifest.version}.tgz`))],
  ['a git URL', () => `git+${pathToFileURL(source.root)}`],
])('installed from %s', (_origin, specifier) => {
  const project = createSandbox();
  const installed = join(project.root, 'node_modules/runsheet');
  const runsheet = (...args) => npm(project.root, 'exec', '--no', '--', 'runsheet', ...args);
  beforeAll(async () => {
    project.write('package.json', { private: true });
    project.write('flow.json', workflowOf('start>a a>end'));
    await npm(project.root, 'install', '--no-audit', '--no-fund', '--prefer-offline', await specifier());
  }, INSTALL_MS);
  afterAll(project.remove);

  it('has its schema and licence, and nothing that only the browser or the build needs', () => {
    expect(readdirSync(installed)).toEqual([
      'CHANGELOG.md',
      'CONTRIBUTING.md',
      'LICENSE',
      'README.md',
      'dist',
      'docs',
      'package.json',
      'schemas',
    ]);
    expect(['react', 'reactflow', 'vite'].filter((name) => project.exists(`node_modules/${name}`))).toEqual([]);
  });

  it('exports', async () => {
    expect((await runsheet('--version')).stdout).toBe(`${manifest.version}\n`);
    await runsheet('export', 'flow.json');
    expect(project.read('.claude/skills/sample/SKILL.md')).toContain('Do a.');
  });

  it('serves the editor and its templates', async () => {
    const args = [join(installed, manifest.bin.runsheet), '--port', '0', '--no-open'];
    const server = execFile(process.execPath, args, { cwd: project.root });
    onTestFinished(() => server.kill());
    const url = new URL((await once(createInterface({ input: server.stdout }), 'line'))[0]);
    const headers = { authorization: `Bearer ${url.searchParams.get('token')}` };
    const get = (path) => fetch(new URL(path, url), { headers });
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await get('/')).text());
    expect((await get(script)).headers.get('content-type')).toContain('javascript');
    const firstScreen = readdirSync(join(installed, 'dist/editor/assets')).find((file) => /^Home-.*\.js$/.test(file));
    expect(await (await get(`/assets/${firstScreen}`)).text()).toContain('Blank workflow');
    expect((await (await get('/api/templates')).json()).length).toBeGreaterThanOrEqual(3);
    expect(await (await get('/api/servers')).json()).toEqual({ servers: [], problems: [] });
  });

  it('gives programs a typed entry point', async () => {
    project.write('program.mts', PROGRAM);
    const types = ['--types', 'node', '--typeRoots', join(REPO, 'node_modules/@types')];
    const tsc = join(REPO, 'node_modules/typescript/bin/tsc');
    await run(project.root, process.execPath, tsc, '--strict', '--module', 'nodenext', ...types, 'program.mts');
    expect((await run(project.root, process.execPath, 'program.mjs')).stdout).toBe(
      'Do a. 0 .claude/skills/sample/SKILL.md\n',
    );
  });
});

it.skipIf(process.platform === 'win32')(
  'builds a command that starts by itself, as a linked install needs',
  async () => {
    expect((await run(REPO, CLI, '--version')).stdout).toBe(`${manifest.version}\n`);
  },
);

it('depends on exactly the packages that its code and its types import', () => {
  const textsIn = (folder) =>
    readdirSync(join(REPO, folder), { recursive: true })
      .filter((file) => /\.(js|ts)$/.test(file))
      .map((file) => readFileSync(join(REPO, folder, file), 'utf8'));
  // Ajv holds `require` calls as text, for the code that it generates.
  const imports = /(?:\bimport[\w$*{}, ]+from ?|\bimport\(|(?<!['`])\brequire\()["'`]((?:@[\w-]+\/)?\w[\w-]*)[/"'`]/g;
  const code = [...textsIn('dist/node'), ...textsIn('dist/types')].join('\n').replace(/^\s*(\/\*)?\*.*/gm, '');
  const imported = new Set([...code.matchAll(imports)].map(([, name]) => name));
  expect([...imported].filter((name) => !isBuiltin(name)).sort()).toEqual(Object.keys(manifest.dependencies));
});
