import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { parseSync } from 'vite';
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

/** A comment in or after an import would hide that import from the patterns in this file. */
function withoutComments(file, text) {
  let code = '';
  let position = 0;
  for (const { start, end } of parseSync(file, text).comments) {
    code += text.slice(position, start).replace(/ +$/, '');
    position = end;
  }
  return code + text.slice(position);
}

function isEditorOrderKept(...paths) {
  const [from, to] = paths.map((path) => /^editor\/([^/]+)\//.exec(path)?.[1]);
  return from === undefined || from === to || EDITOR.slice(0, Math.max(0, EDITOR.indexOf(from))).includes(to);
}

function forbiddenImports(file, text) {
  const [folder] = file.split('/');
  const allowed = Object.entries(MAY_IMPORT).flatMap(([from, to]) => (`${file}/`.startsWith(`${from}/`) ? to : []));
  return [...withoutComments(file, text).matchAll(IMPORT)].flatMap(([, isType, fixed, lazy]) => {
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

/**
 * What the CLI, the server and the agent API may take from the Node folders below `operations/`. None of these writes
 * a file or starts a user's program. Anything that is not listed is refused, so a new write must become an operation.
 */
const READ_ONLY = `
  commitsOf cutResult editableEntry ExportFolders findProject gitFact isCommandTrusted isOnPath listProjectFiles listTrash listWorkflows
  loadRules loadWorkflowFile locateWorkflow maskedSample notAvailable openWorkflow projectPath readAttachments
  readCalled validateWithCalled withCalledSteps readHistory readLibrary readScenarioFile resolveInside restoreWithheld resultText runKeyOf runsOfWorkflow
  scenarioPaths statsOf storedRuns untrustedHooks watchChanges watchScenarios watchWorkflows workflowFilesIn
  measureRuns readRevision readStoredRuns readWholeOutput summarize summarizeHistory`.match(/\S+/g);

/** The protocols that an entry point speaks directly. These keep their own state: runs, connections and sign-ins. */
const PROTOCOLS = {
  'cli/hook.ts': ['answerHook', 'readSync', 'writeSync'],
  'cli/commands/step.ts': ['reportStep'],
  'cli/commands/call.ts': ['callOnce'],
  'cli/commands/servers.ts': ['withHub'],
  'cli/commands/tools.ts': ['withHub'],
  'agent-api/serve.ts': ['withHub'],
  'server/routes/servers.ts': ['McpHub'],
};

const CAN_WRITE = /^(project|mcp|runs)\/|^(node:(fs|child_process)|cross-spawn|proper-lockfile)\b/;
const CONSTANT = /^[A-Z_]+$/;

/** Each has the imported names, if it lists them, and the module. The last takes any other dynamic import. */
const VALUE_IMPORTS = [
  /^(?:import|export) (?!type )(?:\{(?<names>[^}]*)\}|[^;']*) from '(?<module>[^']+)';$/gm,
  /\{(?<names>[^{}]*)\} = await import\('(?<module>[^']+)'\)/g,
  /\bimport\('(?<module>[^']+)'\)\.then\(\(\{(?<names>[^}]*)\}\)/g,
  /\bgetBuiltinModule\('(?<module>[^']+)'\)/g,
  /(?<!\} = await )\bimport\('(?<module>[^']+)'\)(?!\.then\(\(\{)/g,
];

function writesAroundOperations(file, text) {
  const allowed = [...READ_ONLY, ...(PROTOCOLS[file] ?? [])];
  const code = withoutComments(file, text);
  const imports = VALUE_IMPORTS.flatMap((pattern) => [...code.matchAll(pattern)]);
  return imports.flatMap(({ groups: { names = '*', module } }) => {
    if (!CAN_WRITE.test(module.startsWith('.') ? posix.join(file, '..', module) : module)) return [];
    // This is the name as it is exported, before any `as` or `:`.
    const exported = names.split(',').map((name) => name.trim().split(/[\s:]/)[0]);
    return exported
      .filter((name) => name !== '' && name !== 'type' && !CONSTANT.test(name) && !allowed.includes(name))
      .map((name) => `${file} takes ${name} from ${module}`);
  });
}

const files = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /\.tsx?$/.test(file))
  .map((file) => file.replaceAll(sep, '/'));

test('every import keeps to the table', () => {
  expect(files.flatMap((file) => forbiddenImports(file, readFileSync(join(SOURCE, file), 'utf8')))).toEqual([]);
});

test('the CLI, the server and the agent API write only through operations/', () => {
  const entryPoints = files.filter((file) => /^(cli|server|agent-api)\//.test(file));
  const found = entryPoints.flatMap((file) => writesAroundOperations(file, readFileSync(join(SOURCE, file), 'utf8')));
  expect(found).toEqual([]);
});

test.each([
  "import { writeInside } from '../project/write.ts';",
  "import {\n  type A,\n  statsOf,\n  trustHooks as jsonFilesIn,\n} from '../project/trust.ts';",
  "import * as trust from '../project/trust.ts';",
  "import { writeFile } from 'node:fs/promises';",
  "const { saveRun } = await import('../runs/store.ts');",
  "(await import('../runs/store.ts')).saveRun();",
  "import('../runs/store.ts').then(({ saveRun }) => saveRun());",
  "import { reportStep } from '../runs/step.ts';",
  "// Saves “ü”.\nimport { writeInside } from '../project/write.ts'; // It is atomic.",
  "process.getBuiltinModule('node:fs').writeFileSync('a', 'b');",
  "import { lockSync } from 'proper-lockfile';",
])('a write around operations/ is found: %s', (text) => {
  expect(writesAroundOperations('server/a.ts', text)).toHaveLength(1);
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
  ['engine/a.ts', "import { writeInside } from '../project/write.ts'; // It is atomic."],
  ['engine/a.ts', "import {\n  // Don't wait.\n  writeInside,\n} from '../project/write.ts';"],
  ['unlisted/a.ts', "const a = import('../workflow/node.ts');"],
  ['editor/a.ts', "import { createApp } from '../server/app.ts';"],
  ['editor/servers/a.ts', "import { a } from '../wizard/a.ts';"],
  ['editor/unlisted/a.ts', "import { a } from '../ui/a.ts';"],
  ['editor/panels/a.ts', "import 'reactflow/dist/base.css';"],
])('a wrong import in %s is found', (file, text) => {
  expect(forbiddenImports(file, text)).toHaveLength(1);
});
