import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, test } from 'vitest';

const PURE = ['secrets', 'workflow', 'import', 'engine', 'export', 'policy', 'changes', 'rehearsal', 'storage'];
const NODE = [...PURE, 'node:', 'project', 'mcp', 'runs', 'operations'];

/** What each folder of src/ may import besides itself. A folder that is not listed may import nothing. */
const MAY_IMPORT = {
  secrets: [],
  workflow: ['secrets'],
  engine: ['workflow'],
  import: ['workflow'],
  export: ['workflow', 'engine', 'import'],
  policy: ['workflow', 'import'],
  changes: ['workflow', 'import', 'export'],
  rehearsal: ['workflow', 'import', 'engine', 'export'],
  storage: ['workflow', 'import', 'export', 'policy'],
  project: [...PURE, 'node:'],
  mcp: [...PURE, 'node:', 'project', '@modelcontextprotocol'],
  runs: [...PURE, 'node:', 'project', 'mcp'],
  operations: NODE,
  server: NODE,
  'agent-api': [...NODE, '@modelcontextprotocol'],
  cli: [...NODE, 'server', 'agent-api'],
  editor: [...PURE, 'types of server', 'react', 'react-dom', 'zustand'],
  'editor/canvas': ['reactflow'],
  'index.ts': PURE,
};

/** The editor's folders, lowest first. Each may import those before it, and the files beside them may import all. */
const EDITOR =
  'ui backend store text servers wizard kinds scene commands canvas files home agent panels inspector dialogs'.split(
    ' ',
  );

/** Any other package may be imported anywhere. */
const CONFINED = /^(node:|(@modelcontextprotocol|react|react-dom|reactflow|zustand)(?=\/|$))/;

const SOURCE = join(import.meta.dirname, '../src');
const IMPORT = /^(?:import|export)( type)?\s[^;']*?'([^']+)';$|\bimport\('([^']+)'\)/gm;

function isEditorOrderKept(...paths) {
  const [from, to] = paths.map((path) => /^editor\/([^/]+)\//.exec(path)?.[1]);
  return from === undefined || from === to || EDITOR.slice(0, Math.max(0, EDITOR.indexOf(from))).includes(to);
}

function forbiddenImports(file, text) {
  const [folder] = file.split('/');
  const allowed = Object.entries(MAY_IMPORT).flatMap(([from, to]) => (`${file}/`.startsWith(`${from}/`) ? to : []));
  return [...text.matchAll(IMPORT)].flatMap(([, isType, fixed, lazy]) => {
    const name = fixed ?? lazy;
    const path = posix.join(file, '..', name);
    const to = name.startsWith('.') ? path.split('/')[0] : CONFINED.exec(name)?.[0];
    if (folder === 'editor' && to === 'editor') return isEditorOrderKept(file, path) ? [] : [`${file} imports ${name}`];
    const isOutside = to === undefined || to === '..';
    const isAllowed =
      isOutside || to === folder || allowed.includes(to) || (isType && allowed.includes(`types of ${to}`));
    return isAllowed ? [] : [`${file} imports ${name}`];
  });
}

const files = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => file.replaceAll(sep, '/'));

test('every import keeps to the table', () => {
  expect(files.flatMap((file) => forbiddenImports(file, readFileSync(join(SOURCE, file), 'utf8')))).toEqual([]);
});

test('the table has no circle: a folder imports only those above it', () => {
  const folders = Object.keys(MAY_IMPORT);
  for (const [index, folder] of folders.entries()) {
    expect(MAY_IMPORT[folder].filter((name) => folders.indexOf(name) > index)).toEqual([]);
  }
});

test.each([
  ['engine/run.ts', "import { readFileSync } from 'node:fs';"],
  ['workflow/edits/a.ts', "import {\n  a,\n} from '../../export/index.ts';"],
  ['import/markdown/a.ts', "import { FRAME } from '../../export/wording.ts';"],
  ['unlisted/a.ts', "const a = import('../workflow/node.ts');"],
  ['editor/a.ts', "import { createApp } from '../server/app.ts';"],
  ['editor/servers/a.ts', "import { a } from '../wizard/a.ts';"],
  ['editor/unlisted/a.ts', "import { a } from '../ui/a.ts';"],
  ['editor/panels/a.ts', "import 'reactflow/dist/base.css';"],
])('a wrong import in %s is found', (file, text) => {
  expect(forbiddenImports(file, text)).toHaveLength(1);
});
