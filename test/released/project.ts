import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, sep } from 'node:path';
import { CLI, createSandbox, realServer } from '../support/sandbox.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');

export const TOUR = '.runsheet/workflows/tour.json';
export const SHIP = '.runsheet/workflows/ship.json';
export const TARGETS = ['claude-skill', 'claude-command', 'agent-skill', 'prompt'];

export const fixture = (path) => JSON.parse(readFileSync(join(FIXTURES, path), 'utf8'));

/** The project's texts by path. A leading dot is stored as `dot-`, so that git and agents do not act on the files. */
export const STORED = Object.fromEntries(
  readdirSync(join(FIXTURES, 'project'), { recursive: true })
    .filter((path) => statSync(join(FIXTURES, 'project', path)).isFile())
    .map((path) => [
      path.replaceAll(sep, '/').replace(/(^|\/)dot-/g, '$1.'),
      readFileSync(join(FIXTURES, 'project', path), 'utf8'),
    ]),
);

/** A grant is a file named by the SHA-256 of what it allows. That includes the folder, so it cannot be a fixture. */
export const grantsFor = (root) =>
  fixture('trust.json').map(([kind, _folder, ...rest]) =>
    createHash('sha256')
      .update(JSON.stringify([kind, root, ...rest]))
      .digest('hex'),
  );

/** A sandbox as the release left it, with `runsheet` and the project's server on the PATH. */
export function releasedProject() {
  const project = createSandbox();
  const { PATH, RUNSHEET_HOME } = project.env;
  for (const [path, text] of Object.entries(STORED)) project.write(path, text);
  cpSync(join(FIXTURES, 'data'), RUNSHEET_HOME, { recursive: true });
  mkdirSync(join(RUNSHEET_HOME, 'trust'));
  for (const grant of grantsFor(project.root)) writeFileSync(join(RUNSHEET_HOME, 'trust', grant), 'A note\n');
  symlinkSync(CLI, join(PATH, 'runsheet'));
  symlinkSync(realServer('everything').args[0], join(PATH, 'mcp-server-everything'));
  return project;
}
