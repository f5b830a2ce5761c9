import { spawn } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

export const REPO = join(import.meta.dirname, '../..');
export const CLI = join(REPO, 'dist/node/cli.js');

// Git's own scripts need the last three.
const ALLOWED_PROGRAMS = [
  'sh',
  'bash',
  'env',
  'npm',
  'git',
  'ps',
  'sleep',
  'cat',
  'sed',
  'head',
  'yes',
  'grep',
  'mkfifo',
  'basename',
  'uname',
];

/** A scratch home, and a PATH that holds only Node and a few plain programs. */
export function isolatedEnv(home) {
  const bin = join(home, 'bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(process.execPath, join(bin, 'node'));
  for (const name of ALLOWED_PROGRAMS) {
    const found = process.env.PATH.split(delimiter)
      .map((folder) => join(folder, name))
      .find(existsSync);
    if (found) symlinkSync(realpathSync(found), join(bin, name));
  }
  return {
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, 'AppData'),
    XDG_CONFIG_HOME: join(home, '.config'),
    XDG_DATA_HOME: join(home, '.local/share'),
    RUNSHEET_HOME: join(home, 'runsheet'),
    PATH: bin,
  };
}

/** The `.mcp.json` entry of a real server from npm: `everything`, `filesystem` or `memory`. */
export function realServer(name, ...args) {
  const entry = join(REPO, `node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  return { command: process.execPath, args: [entry, ...args] };
}

/** An empty project with its own home folder, and the built command to run in it. */
export function createSandbox() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), 'runsheet-')));
  const root = join(base, 'project');
  const home = join(base, 'home');
  mkdirSync(root);
  const env = isolatedEnv(home);
  const start = (args, folder = '', variables = {}) =>
    spawn(process.execPath, [CLI, ...args], { cwd: join(root, folder), env: { ...env, ...variables } });
  return {
    root,
    home,
    env,
    start,
    exists: (path) => existsSync(join(root, path)),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    readJson: (path) => JSON.parse(readFileSync(join(root, path), 'utf8')),
    write(path, content) {
      const isRaw = typeof content === 'string' || ArrayBuffer.isView(content);
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), isRaw ? content : `${JSON.stringify(content, null, 2)}\n`);
    },
    run(args, { input = '', folder = '', variables = {} } = {}) {
      const child = start(args, folder, variables);
      const output = { stdout: '', stderr: '' };
      for (const stream of ['stdout', 'stderr']) {
        child[stream].setEncoding('utf8').on('data', (chunk) => {
          output[stream] += chunk;
        });
      }
      child.stdin.end(input);
      return new Promise((resolve) => child.on('close', (code) => resolve({ code, ...output })));
    },
    remove: () => rmSync(base, { recursive: true, force: true, maxRetries: 3 }),
  };
}
