import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { splitConflict } from '../../src/changes/markers.ts';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { conflictIn } from '../../src/operations/versions.ts';
import { commitsBeingMerged, commitsOf } from '../../src/project/git.ts';
import { openWorkflow } from '../../src/project/workflows/open.ts';
import { saveWorkflow } from '../../src/project/workflows/save.ts';
import { fingerprintOf } from '../../src/secrets/find.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { withAutoLayout } from '../../src/workflow/edits/auto-layout.ts';
import { addInput } from '../../src/workflow/edits/flow.ts';
import { updateNodeData } from '../../src/workflow/edits/nodes.ts';
import { renameNode } from '../../src/workflow/edits/rename.ts';
import { removeAndHeal, updateWire } from '../../src/workflow/edits/wires.ts';
import { nodeOf } from '../../src/workflow/flows.ts';
import { nodesInOrder } from '../../src/workflow/graph/order.ts';
import { CHAIN, hooked, hookOn, inserted, prompted, STEPS } from '../changes/support.ts';
import { TOKENS } from '../secrets/support.ts';
import { CLI, createSandbox } from '../support/sandbox.ts';
import { overlapping, step, workflowOf } from '../support/workflows.ts';

const FILE = '.runsheet/workflows/sample.json';

let project: ReturnType<typeof createSandbox>;
beforeEach(() => {
  project = createSandbox();
  symlinkSync(CLI, join(project.env.PATH, 'runsheet'));
  git('init', '--initial-branch=main');
  project.write(FILE, CHAIN);
  commit();
});
afterEach(() => project.remove());

function git(...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.test'];
  return spawnSync('git', [...identity, ...args], { cwd: project.root, env: project.env, encoding: 'utf8' });
}

function commit() {
  git('add', '--all');
  git('commit', '--message', 'Change');
}

async function save(edit) {
  const { workflow, revision } = openWorkflow(project.root, FILE);
  await saveWorkflow(project.root, FILE, edit(workflow), revision);
}

async function mergeBranches(ours, theirs) {
  git('checkout', '-b', 'theirs');
  await save(theirs);
  commit();
  git('checkout', 'main');
  await save(ours);
  commit();
  return git('merge', 'theirs');
}

it('plain git merges changes to two prompts', async () => {
  expect(
    (
      await mergeBranches(
        (w) => prompted(w, 'a', 'One'),
        (w) => prompted(w, 'b', 'Two'),
      )
    ).status,
  ).toBe(0);
  expect(project.readJson(FILE)).toEqual(prompted(prompted(CHAIN, 'a', 'One'), 'b', 'Two'));
});

it('with automatic layout, plain git merges two steps that are inserted in any two places', () => {
  const base = withAutoLayout(CHAIN);
  const places = ['start', ...STEPS];
  project.write('base', serializeWorkflow(base));
  for (const [index, first] of places.entries()) {
    for (const second of places.slice(index + 1)) {
      project.write('ours', serializeWorkflow(inserted(base, first, 'x')));
      project.write('theirs', serializeWorkflow(inserted(base, second, 'y')));
      expect(git('merge-file', 'ours', 'base', 'theirs').status, `${first} and ${second}`).toBe(0);
      const merged = project.readJson('ours');
      const expected = places.flatMap((name) => [name, ...(name === first ? ['x'] : name === second ? ['y'] : [])]);
      expect(nodesInOrder(merged).map(({ name }) => name)).toEqual([...expected, 'end']);
      expect(overlapping(merged)).toEqual([]);
    }
  }
});

it.each(['\t', '    '])('saving keeps an indentation of %j', async (indent) => {
  project.write(FILE, `${JSON.stringify(CHAIN, null, indent)}\n`);
  await save((workflow) => prompted(workflow, 'a', '  Two\n  lines'));
  expect(project.read(FILE)).toBe(`${JSON.stringify(prompted(CHAIN, 'a', '  Two\n  lines'), null, indent)}\n`);
});

it('the installed driver merges what plain git cannot', async () => {
  await project.run(['merge', '--install']);
  await project.run(['merge', '--install']);
  expect(project.read('.gitattributes')).toBe('.runsheet/workflows/*.json merge=runsheet\n');
  commit();
  expect(
    (
      await mergeBranches(
        (w) => hooked(w, hookOn('a')),
        (w) => hooked(w, hookOn('b')),
      )
    ).status,
  ).toBe(0);
  expect(project.readJson(FILE).mcpHooks).toEqual([hookOn('a'), hookOn('b')]);
});

it.each([true, false])(
  'a real conflict is left between markers, and both sides can be read (driver: %s)',
  async (hasDriver) => {
    if (hasDriver) await project.run(['merge', '--install']);
    commit();
    const { status, stderr } = await mergeBranches(
      (w) => prompted(w, 'a', 'Ours'),
      (w) => prompted(prompted(w, 'a', 'Theirs'), 'e', 'Also'),
    );
    expect(status).toBe(1);
    expect(stderr.includes('Conflict in step "a", prompt')).toBe(hasDriver);
    expect(project.read(FILE).match(/^<{7}/gm)).toHaveLength(1);
    const { base, ours, theirs, titles } = conflictIn(join(project.root, FILE));
    expect(base).toEqual(CHAIN);
    expect([ours, theirs].map((side) => nodeOf(side, 'a').data.prompt + nodeOf(side, 'e').data.prompt)).toEqual([
      'OursDo e.',
      'TheirsAlso',
    ]);
    expect(titles).toEqual({ ours: 'main', theirs: 'theirs' });
  },
);

it('the driver stops at an error that only the two sides together make', async () => {
  const base = { ...CHAIN, inputs: [{ name: 'issue' }] };
  project.write('base.json', base);
  project.write('theirs.json', prompted(base, 'a', 'Read {{inputs.issue}}'));
  const { code, stderr } = await project.run(['merge', 'base.json', FILE, 'theirs.json']);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/neither side had.*issue/)]);
  expect(project.readJson(FILE)).toEqual(prompted(CHAIN, 'a', 'Read {{inputs.issue}}'));
});

it('the driver leaves both sides between markers if one cannot be read', async () => {
  project.write('broken.json', '{\n');
  const { code, stderr } = await project.run(['merge', FILE, FILE, 'broken.json']);
  expect([code, splitConflict(project.read(FILE))]).toEqual([2, { ours: serializeWorkflow(CHAIN), theirs: '{\n' }]);
  expect(stderr).toContain('The version on their side');
});

it('diff tells the changes since a revision, also after a rename', async () => {
  expect((await project.run(['diff', FILE])).stdout).toBe('No changes since HEAD.\n');
  await save((workflow) => prompted(inserted(workflow, 'f', 'x'), 'a', 'Do\nmore.'));
  git('mv', FILE, '.runsheet/workflows/other.json');
  commit();
  const args = ['diff', '.runsheet/workflows/other.json', '--from', 'HEAD~1'];
  expect((await project.run(args)).stdout).toBe(
    [
      '  changed step a',
      '      prompt: Do[- a-]{+↵more+}.',
      '  rewired step f',
      '      leads to: [-end-]{+x+}',
      '  added step x',
      '      Prompt: Do x.',
      '      leads to: end',
      '1 step moved.',
      '',
    ].join('\n'),
  );
  expect(JSON.parse((await project.run([...args, '--json'])).stdout)).toMatchObject({
    isNew: false,
    moved: 1,
    changes: { length: 3 },
  });
});

it('diff shows that a token was replaced, and prints neither token', async () => {
  const [oldToken, newToken] = [TOKENS.github(1), TOKENS.github(2)].map((token) => `ghp_ab${token.slice(6)}`);
  project.write(FILE, prompted(CHAIN, 'a', `Use ${oldToken} here.`));
  commit();
  project.write(FILE, prompted(CHAIN, 'a', `Use ${newToken} here.`));
  expect((await project.run(['diff', FILE])).stdout).toBe('  changed step a\n      prompt: Use ghp_ab…{+(2)+} here.\n');
  const { stdout } = await project.run(['diff', FILE, '--json']);
  expect(JSON.parse(stdout).changes).toHaveLength(1);
  for (const token of [oldToken, newToken]) expect(stdout).not.toContain(token.slice(6));
});

it('diff prints in full a value that is marked as no secret', async () => {
  const token = TOKENS.github(1);
  project.write(FILE, { ...prompted(CHAIN, 'a', token), notSecrets: [fingerprintOf(token)] });
  expect((await project.run(['diff', FILE])).stdout).toContain(token);
});

async function diffBetween(before, after) {
  project.write(FILE, before);
  commit();
  project.write(FILE, after);
  return (await project.run(['diff', FILE])).stdout;
}

const running = (command, env = {}) => workflowOf('start>a a>end', [step('a', 'shell', { command, env })]);

it.each(['node', 'data', 'shell', 'command'])('diff hides the password "%s" only where it is one', async (word) => {
  const printed = await diffBetween(running(`psql postgres://app:${word}@db`), running(word));
  expect(printed).toBe(`! changed step a\n      command: [-psql postgres://app:${word[0]}…@db-]{+${word}+}\n`);
});

it('diff shows a command that only the earlier version held as a secret', async () => {
  const printed = await diffBetween(running('make', { DB_PASSWORD: './wipe-all now' }), running('./wipe-all now'));
  expect(printed).toMatch(/command: .*wipe-all.*now/);
});

it('diff shows that a token was replaced by its own hint', async () => {
  const token = TOKENS.github(1);
  const printed = await diffBetween(prompted(CHAIN, 'a', token), prompted(CHAIN, 'a', `${token.slice(0, 6)}…`));
  expect(printed).toContain('changed step a');
});

it('diff hides a token in the name of a sub-flow', async () => {
  const token = TOKENS.github(1);
  const withSubFlow = ({ nodes, connections }) => ({
    ...CHAIN,
    subAgentFlows: [{ id: 'inner', name: token, nodes, connections }],
  });
  const printed = await diffBetween(withSubFlow(running('make')), withSubFlow(running('make all')));
  expect(printed).toContain(`changed step a in ${token.slice(0, 6)}…\n`);
});

it('merge reports a conflict without its secrets, and keeps them in the file', async () => {
  const token = TOKENS.github(1);
  project.write('base.json', running('make', { DB_PASSWORD: '$PASSWORD' }));
  project.write('ours.json', running(`make ${token}`, { DB_PASSWORD: '$OURS' }));
  project.write('theirs.json', running('make all', { DB_PASSWORD: 'correct horse battery' }));
  const { stderr } = await project.run(['merge', 'base.json', 'ours.json', 'theirs.json']);
  expect(stderr).toContain(`ours:   make ${token.slice(0, 6)}…\n`);
  expect(stderr).toContain('theirs: corre…\n');
  expect(project.read('ours.json')).toContain(token);
});

it('a token that breaks the JSON is not printed', async () => {
  const token = TOKENS.github(1);
  project.write(FILE, `{"nodes": [${token}]}`);
  expect((await project.run(['diff', FILE])).stderr).toContain(
    ': a text that looks like a secret does not belong there.',
  );
});

it('diff hides a token in a called workflow', async () => {
  const token = TOKENS.github(1);
  project.write('.runsheet/workflows/inner.json', prompted(CHAIN, 'a', token));
  project.write(FILE, workflowOf('start>call call>end', [step('call', 'workflow', { workflow: 'inner' })]));
  const { stdout } = await project.run(['diff', FILE]);
  expect(stdout).toContain(`Prompt: ${token.slice(0, 6)}…`);
  expect(stdout).not.toContain(token);
});

it('diff names a revision that git does not know, and takes none for an option', async () => {
  for (const revision of ['nowhere', '--output=file']) {
    const { code, stderr } = await project.run(['diff', FILE, `--from=${revision}`]);
    expect([code, stderr]).toEqual([2, `git knows no revision "${revision}". Give a branch, a tag or a commit.\n`]);
  }
});

it('a save and the merge driver keep a byte-order mark', async () => {
  project.write(FILE, `\uFEFF${serializeWorkflow(CHAIN)}`);
  await project.run(['merge', '--install']);
  commit();
  await mergeBranches(
    (w) => prompted(w, 'a', 'One'),
    (w) => prompted(w, 'b', 'Two'),
  );
  expect(project.read(FILE)).toBe(`\uFEFF${serializeWorkflow(prompted(prompted(CHAIN, 'a', 'One'), 'b', 'Two'))}`);
}, 60_000);

it('a copy that any formatter changed along with its original is no hand edit', async () => {
  const copy = '.claude/skills/sample/a.py';
  project.write('a.py', 'a=1\n');
  await save((w) => ({ ...w, attachments: [{ name: 'a', path: 'a.py' }] }));
  await project.run(['export', FILE]);
  for (const path of ['a.py', copy]) project.write(path, 'a = 1\n');
  commit();
  project.write('a.py', 'a = 2\n');
  expect([(await project.run(['export', FILE])).code, project.read(copy)]).toEqual([0, 'a = 2\n']);
  project.write(copy, 'a = 3\n');
  expect((await project.run(['export', FILE])).stderr).toContain('edited by hand');
}, 60_000);

const conflict = () => conflictIn(join(project.root, FILE));
const promptsOf = (workflow, ...ids) => ids.map((id) => nodeOf(workflow, id).data.prompt);
const conflictInA = () =>
  mergeBranches(
    (w) => prompted(w, 'a', 'Ours'),
    (w) => prompted(prompted(w, 'a', 'Theirs'), 'e', 'Also'),
  );

async function install(attributes = '') {
  project.write('.gitattributes', attributes && `*.json ${attributes}\n`);
  await project.run(['merge', '--install']);
  commit();
}

function markedPrompts() {
  const text = project.read(FILE);
  const { ours, theirs } = splitConflict(text) ?? { ours: text, theirs: text };
  return [ours, theirs].flatMap((text) => promptsOf(JSON.parse(text), 'a', 'e'));
}

it('two new steps with one name fail validate after a plain merge, if something refers to that name', async () => {
  const { status } = await mergeBranches(
    (w) => inserted(w, 'a', 'check'),
    (w) => prompted(inserted(w, 'd', 'check'), 'f', 'Read {{steps.check}}'),
  );
  const { code, stdout } = await project.run(['validate', FILE]);
  expect([status, code, stdout]).toEqual([0, 1, expect.stringContaining('NODE_NAME_DUPLICATE')]);
  project.write(FILE, prompted(project.readJson(FILE), 'f', 'Read nothing'));
  expect((await project.run(['validate', FILE])).code).toBe(0);
});

it('a step that one side removed and the other edited can be kept with its wires', async () => {
  await mergeBranches(
    (w) => removeAndHeal(w, ['c']),
    (w) => prompted(w, 'c', 'Changed'),
  );
  const { workflow } = mergeWorkflows(conflict(), () => 'theirs');
  expect(nodesInOrder(workflow)).toEqual(nodesInOrder(prompted(CHAIN, 'c', 'Changed')));
  expect(workflow.connections).toHaveLength(CHAIN.connections.length);
});

it('what was resolved or edited by hand in a marked file stays so', async () => {
  await mergeBranches(
    (w) => prompted(prompted(w, 'a', 'Our a'), 'c', 'Our c'),
    (w) => prompted(prompted(w, 'a', 'Their a'), 'c', 'Their c'),
  );
  const resolved = project.read(FILE).replace(/<{7}.*?>{7} theirs/s, '"prompt": "By hand"');
  project.write(FILE, resolved.replace('Do f.', 'Edited'));
  const { workflow, conflicts } = mergeWorkflows(conflict());
  expect([promptsOf(workflow, 'a', 'f'), conflicts]).toMatchObject([['By hand', 'Edited'], [{ ours: 'Our c' }]]);
  project.write(FILE, `${resolved}}`);
  expect(conflict().mayLackHandEdits).toBe(true);
});

it('markers that were committed still give both sides', async () => {
  await conflictInA();
  commit();
  expect(mergeWorkflows(conflict()).conflicts).toMatchObject([{ ours: 'Ours', theirs: 'Theirs' }]);
});

it('a driver that cannot start leaves both sides in the file', async () => {
  await install();
  rmSync(join(project.env.PATH, 'runsheet'));
  expect((await conflictInA()).status).toBe(1);
  expect(markedPrompts()).toEqual(['Ours', 'Also', 'Theirs', 'Also']);
});

async function startAndStopEditor() {
  const editor = project.start(['--port', '0', '--no-open']);
  await once(editor.stdout, 'data');
  editor.kill();
  await once(editor, 'close');
}

it.each([
  ['the driver', () => project.run(['merge', FILE, FILE, FILE])],
  ['the editor', startAndStopEditor],
])(
  '%s updates the setting of an earlier release, so that a driver that cannot start loses no side',
  async (_, start) => {
    await install();
    git('config', 'merge.runsheet.driver', 'runsheet merge %O %A %B');
    await start();
    rmSync(join(project.env.PATH, 'runsheet'));
    await conflictInA();
    expect(markedPrompts()).toEqual(['Ours', 'Also', 'Theirs', 'Also']);
  },
);

it('a driver command that the user wrote is not replaced', async () => {
  git('config', 'merge.runsheet.driver', 'npx runsheet merge %O %A %B');
  await project.run(['merge', FILE, FILE, FILE]);
  expect(git('config', 'merge.runsheet.driver').stdout).toBe('npx runsheet merge %O %A %B\n');
});

it('a file that git left as only our side still gives both sides', async () => {
  await install();
  git('config', 'merge.runsheet.driver', 'missing-program %O %A %B');
  await conflictInA();
  expect(promptsOf(conflict().theirs, 'a', 'e')).toEqual(['Theirs', 'Also']);
});

it('a file that git left as only our side stays unfinished through edits, until it has their changes', async () => {
  project.write('.gitattributes', '*.json merge=binary\n');
  commit();
  await mergeBranches(
    (w) => prompted(w, 'c', 'Ours'),
    (w) => prompted(w, 'a', 'Theirs'),
  );
  await save((w) => prompted(w, 'e', 'Edited'));
  const { workflow } = mergeWorkflows(conflict());
  expect(promptsOf(workflow, 'a', 'c', 'e')).toEqual(['Theirs', 'Ours', 'Edited']);
  await save(() => workflow);
  expect(conflict()).toBeUndefined();
});

it('after plain git, a new reference to a removed step fails validate, though another step has taken its name', async () => {
  const reuse = (w) => renameNode(removeAndHeal(w, ['a']), 'c', 'a');
  expect((await mergeBranches(reuse, (w) => prompted(w, 'e', 'Use {{steps.a}}'))).status).toBe(0);
  const failure = { code: 1, stdout: expect.stringContaining('steps.a-removed') };
  expect(await project.run(['validate', FILE])).toMatchObject(failure);
  await save((w) => prompted(w, 'f', 'Later'));
  expect(await project.run(['validate', FILE])).toMatchObject(failure);
});

it('after plain git, new references in a step, a hook and the instructions follow a renamed step', async () => {
  const referring = (w, name) => {
    const text = `Use {{steps.${name}}}`;
    const hook = hookOn('f');
    const action = { ...hook.action, parameterValues: { message: text } };
    return { ...hooked(prompted(w, 'e', text), { ...hook, action }), instructions: text };
  };
  const reuse = (w) => renameNode(renameNode(w, 'a', 'first'), 'c', 'a');
  expect((await mergeBranches(reuse, (w) => referring(w, 'a'))).status).toBe(0);
  expect(openWorkflow(project.root, FILE).workflow).toEqual(referring(reuse(CHAIN), 'first'));
});

it('after plain git, a new reference follows a renamed step whose name is in another script', async () => {
  await save((w) => renameNode(w, 'a', '確認'));
  commit();
  const reuse = (w) => renameNode(renameNode(w, 'a', 'first'), 'c', '確認');
  expect((await mergeBranches(reuse, (w) => prompted(w, 'e', 'Use {{steps.確認}}'))).status).toBe(0);
  expect(nodeOf(openWorkflow(project.root, FILE).workflow, 'e').data.prompt).toBe('Use {{steps.first}}');
});

it('after plain git, a wire that was led to a step that the other branch removed fails validate', async () => {
  const redirect = (w) => updateWire(w, w.connections.find(({ from }) => from === 'a').id, { to: 'e' });
  expect((await mergeBranches(redirect, (w) => removeAndHeal(w, ['e']))).status).toBe(0);
  const failure = { code: 1, stdout: expect.stringContaining('WIRE_TARGET_MISSING') };
  expect(await project.run(['validate', FILE])).toMatchObject(failure);
});

it('after plain git, a new reference in a JSON argument or its key follows a renamed step', async () => {
  const data = { serverId: 'log', toolName: 'echo', mode: 'detailed' };
  await save((w) => ({
    ...w,
    nodes: w.nodes.map((node) => (node.id === 'e' ? { ...node, type: 'mcp', data } : node)),
  }));
  commit();
  const filterOn = (name) => ({ filter: { [`{{steps.${name}}}`]: [{ equals: `{{steps.${name}}}` }] } });
  const reuse = (w) => renameNode(renameNode(w, 'a', 'first'), 'c', 'a');
  const refer = (w) => updateNodeData(w, 'e', { parameterValues: filterOn('a') });
  expect((await mergeBranches(reuse, refer)).status).toBe(0);
  expect(nodeOf(openWorkflow(project.root, FILE).workflow, 'e').data.parameterValues).toEqual(filterOn('first'));
});

it('the driver stops at an error that only a called workflow shows', async () => {
  for (const [name, results] of Object.entries({ old: { verdict: '{{steps.a}}' }, other: undefined })) {
    project.write(`.runsheet/workflows/${name}.json`, workflowOf('start>a a>end', [], { id: name, name, results }));
  }
  const call = step('a', 'workflow', { workflow: 'old' });
  project.write(FILE, workflowOf('start>a a>b b>end', [call]));
  await install();
  commit();
  const { status, stderr } = await mergeBranches(
    (w) => updateNodeData(w, 'a', { workflow: 'other' }),
    (w) => prompted(w, 'b', 'Read {{steps.a.verdict}}'),
  );
  expect([status, stderr]).toEqual([1, expect.stringContaining('an error that neither side had')]);
});

it('a save records only the references that it adds, and keeps those records', async () => {
  project.write(FILE, prompted(CHAIN, 'b', 'Old {{steps.a}}'));
  await save((w) => prompted(prompted(w, 'b', 'Reworded {{steps.a}}'), 'd', '{{steps.c}}'));
  await save((w) => prompted(w, 'f', 'Later'));
  const recorded = project.readJson(FILE).nodes.filter((node) => node.refersTo);
  expect(recorded).toMatchObject([{ id: 'd', refersTo: { c: 'c' } }]);
});

it.each([
  ['in the same way', 'Settled', 0, ['Settled', 'Later', 'Settled', 'Later']],
  ['in different ways', 'Theirs', 1, ['Ours', 'Also', 'Theirs', 'Later']],
])('a criss-cross merge loses no side, after each branch resolved a conflict %s', async (_, text, status, prompts) => {
  await install();
  await conflictInA();
  git('tag', 'before');
  project.write(FILE, prompted(prompted(CHAIN, 'a', prompts[0]), 'e', 'Also'));
  commit();
  git('checkout', 'theirs');
  git('merge', 'before');
  project.write(FILE, prompted(prompted(CHAIN, 'a', text), 'e', 'Later'));
  commit();
  git('checkout', 'main');
  await save((w) => prompted(w, 'b', 'Meanwhile'));
  commit();
  expect([git('merge', 'theirs').status, markedPrompts()]).toEqual([status, prompts]);
  expect(project.read(FILE)).toContain('Meanwhile');
});

it.each([true, false])('conflict-marker-size is followed (driver: %s)', async (hasDriver) => {
  project.write('.gitattributes', '*.json conflict-marker-size=12\n');
  if (hasDriver) await project.run(['merge', '--install']);
  commit();
  await conflictInA();
  expect(project.read(FILE)).toMatch(/^<{12} /m);
  expect(mergeWorkflows(conflict()).conflicts).toHaveLength(1);
  expect((await project.run(['validate', FILE])).stderr).toContain('conflict markers');
});

it('diff, the driver and the sides of a conflict go through clean and smudge filters', async () => {
  project.write(
    'swap.cjs',
    "process.stdout.write(require('fs').readFileSync(0, 'utf8').replace(/[{@]/g, (c) => (c === '@' ? '{' : '@')));",
  );
  for (const direction of ['clean', 'smudge']) git('config', `filter.swap.${direction}`, 'node swap.cjs');
  await install('filter=swap');
  git('add', '--renormalize', '.');
  commit();
  expect(git('cat-file', 'blob', `HEAD:${FILE}`).stdout).toMatch(/^@/);
  expect((await project.run(['diff', FILE])).stdout).toBe('No changes since HEAD.\n');
  expect((await conflictInA()).stderr).toContain('Conflict in step "a"');
  expect(markedPrompts()).toEqual(['Ours', 'Also', 'Theirs', 'Also']);
}, 60_000);

it('log.showSignature adds nothing to the list of commits', () => {
  const [head, message] = git('cat-file', 'commit', 'HEAD').stdout.split('\n\n');
  project.write(
    'signed',
    `${head}\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n${message}`,
  );
  git('update-ref', 'HEAD', git('hash-object', '-w', '-t', 'commit', 'signed').stdout.trim());
  project.write('gpg', '#!/bin/sh\necho "Good signature" >&2\n');
  chmodSync(join(project.root, 'gpg'), 0o755);
  git('config', 'gpg.program', join(project.root, 'gpg'));
  git('config', 'log.showSignature', 'true');
  expect(git('log').stdout).toContain('Good signature');
  expect(commitsOf(join(project.root, FILE))).toMatchObject([{ subject: 'Change' }]);
});

it('a rebase names its sides by branch, and is over although REBASE_HEAD stays', async () => {
  await conflictInA();
  git('merge', '--abort');
  git('rebase', 'main', 'theirs');
  expect(conflict().titles).toEqual({ ours: 'main', theirs: 'theirs' });
  expect(commitsBeingMerged(project.root)).toEqual(['HEAD', 'REBASE_HEAD']);
  const leftover = project.read('.git/REBASE_HEAD');
  git('rebase', '--abort');
  project.write('.git/REBASE_HEAD', leftover);
  expect(commitsBeingMerged(project.root)).toEqual([]);
});

it('diff follows a staged rename, and never takes another file with the same id for the earlier version', async () => {
  const [renamed, other] = ['renamed', 'other'].map((name) => `.runsheet/workflows/${name}.json`);
  git('mv', FILE, renamed);
  project.write(other, prompted(CHAIN, 'a', 'Another workflow'));
  expect((await project.run(['diff', renamed])).stdout).toBe('No changes since HEAD.\n');
  expect((await project.run(['diff', other])).stdout).toContain('is new since HEAD');
});

it('a field that a plain merge left twice fails validate, and is not read as only one side', async () => {
  await save((w) => hooked(w, hookOn('a')));
  commit();
  const { status } = await mergeBranches(
    (w) => addInput(w, 'one'),
    (w) => addInput(hooked(w, hookOn('b')), 'two'),
  );
  const { code, stderr } = await project.run(['validate', FILE]);
  expect([status, code, stderr]).toEqual([0, 2, expect.stringMatching(/"inputs" is set twice, at line.*Combine/)]);
});

it('a leftover REBASE_HEAD does not let export overwrite a hand edit', async () => {
  const skill = '.claude/skills/sample/SKILL.md';
  await project.run(['export', FILE]);
  commit();
  project.write('.git/REBASE_HEAD', git('rev-parse', 'HEAD').stdout);
  await save((w) => prompted(w, 'a', 'Later'));
  await project.run(['export', FILE]);
  commit();
  project.write(skill, project.read(skill).replace('Later', 'Do a.'));
  await save((w) => prompted(w, 'b', 'Latest'));
  const edited = project.read(skill);
  expect([(await project.run(['export', FILE])).code, project.read(skill)]).toEqual([1, edited]);
}, 60_000);
