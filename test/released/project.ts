import { createHash } from 'node:crypto';
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { CLI, createSandbox, realServer } from '../support/sandbox.ts';

export const TOUR = '.runsheet/workflows/tour.json';
export const SHIP = '.runsheet/workflows/ship.json';
export const TARGETS = ['claude-skill', 'claude-command', 'agent-skill', 'prompt'];

/** A leading dot is stored as `dot-`, so that git and agents do not act on the files. */
function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile())
    .map((path) => ({
      path: path.replaceAll(sep, '/').replace(/(^|\/)dot-/g, '$1.'),
      text: readFileSync(join(folder, path), 'utf8'),
      mode: statSync(join(folder, path)).mode,
    }));
}

/** What one release stored in the folder `fixtures`. */
export function releaseIn(fixtures) {
  const fixture = (path) => JSON.parse(readFileSync(join(fixtures, path), 'utf8'));
  const projectFiles = filesIn(join(fixtures, 'project'));

  /** A grant is a file named by the SHA-256 of what it allows. That includes the folder, so it cannot be a fixture. */
  const grantsFor = (root) =>
    fixture('trust.json').map(([kind, _folder, ...rest]) =>
      createHash('sha256')
        .update(JSON.stringify([kind, root, ...rest]))
        .digest('hex'),
    );

  /** A sandbox as the release left it, with `runsheet` and the project's server on the PATH. */
  function releasedProject() {
    const project = createSandbox();
    const { PATH, RUNSHEET_HOME } = project.env;
    for (const { path, text, mode } of projectFiles) {
      project.write(path, text);
      chmodSync(join(project.root, path), mode);
    }
    for (const { path, text } of filesIn(join(fixtures, 'data'))) {
      mkdirSync(dirname(join(RUNSHEET_HOME, path)), { recursive: true });
      writeFileSync(join(RUNSHEET_HOME, path), text.replaceAll('FOLDER', project.root));
    }
    mkdirSync(join(RUNSHEET_HOME, 'trust'));
    for (const grant of grantsFor(project.root)) writeFileSync(join(RUNSHEET_HOME, 'trust', grant), 'A note\n');
    symlinkSync(CLI, join(PATH, 'runsheet'));
    symlinkSync(realServer('everything').args[0], join(PATH, 'mcp-server-everything'));
    return project;
  }

  /** The project's texts by path. */
  const STORED = Object.fromEntries(projectFiles.map(({ path, text }) => [path, text]));
  return { fixture, STORED, releasedProject };
}

export const { fixture, STORED, releasedProject } = releaseIn(join(import.meta.dirname, 'fixtures'));
