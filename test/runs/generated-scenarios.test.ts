import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { compileExport, writeExport } from '../../src/operations/export.ts';
import { trustTargets } from '../../src/operations/trust.ts';
import { withScenarios } from '../../src/rehearsal/edit-scenarios.ts';
import { generateScenarios } from '../../src/rehearsal/generate-scenarios.ts';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { readScenarios } from '../../src/rehearsal/read-scenarios.ts';
import { runScenario } from '../../src/rehearsal/run-scenario.ts';
import { readHistory } from '../../src/runs/history.ts';
import { reportStep } from '../../src/runs/step.ts';
import { isCalledByRunsheet } from '../../src/workflow/hooks.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { createSandbox, realServer } from '../support/sandbox.ts';
import { decision, step } from '../support/workflows.ts';
import { after, agentHook, before, END, echoHook, FILE, outcomesOf, sessionOf } from './support.ts';

const options = ['Staging', 'Prod'].map((label) => ({ id: label, label }));
const withField = (name, type, envelope) => step(name, 'prompt', {}, { outputs: [{ name: 'v', type }], ...envelope });

/** Each part leads from the step `a` to the step `z`. `x` and `r` are its own steps, and `y` is a plain one. */
const PARTS = {
  loop: ['a>y y>x x.no>y*2 x.no>z! x.yes>z', ({ x }) => [decision(x)]],
  input: ['a>r r.yes>y r.no>z y>z', ({ r }, n) => [ruled(r, '{{inputs.size}}', 'above', n)]],
  question: [
    'a>x x.Staging>r x.Prod>y y>r r.yes>z r.no>z',
    ({ x, r }) => [
      step(x, 'askUserQuestion', { questionText: 'Where?', options }),
      ruled(r, `{{steps.${x}}}`, 'equals', 'Prod'),
    ],
  ],
  failedField: [
    'a>x x>r x.failure>r r.yes>y r.no>z y>z',
    ({ x, r }, n) => [withField(x, 'number', { onFailure: true }), ruled(r, `{{steps.${x}.v}}`, 'below', n)],
  ],
  reason: [
    'a>x x>z x.failure>r r.yes>y r.no>z y>z',
    ({ x, r }) => [step(x, 'prompt', {}, { onFailure: true }), ruled(r, `{{steps.${x}}}`, 'contains', 'busy')],
  ],
  exitCode: [
    'a>x x>z x.failure>r r.yes>y r.no>z y>z',
    ({ x, r }, n) => [command(x), ruled(r, `{{steps.${x}.exitCode}}`, 'equals', n + 2)],
  ],
  output: [
    'a>x x>r r.yes>y r.no>z y>z',
    ({ x, r }) => [command(x), ruled(r, `{{steps.${x}}}`, 'contains', 'critical')],
  ],
  check: ['a>x x>z x.failure>y y>x*1 y>z!', ({ x }) => [command(x, { required: true, recheck: true })]],
  items: [
    'a>y y>x x.each>r r.yes>x r.no>x x.done>z',
    ({ x, y, r }) => [
      withField(y, 'list'),
      forEach(x, `{{steps.${y}.v}}`),
      ruled(r, `{{steps.${x}.item.kind}}`, 'equals', 'bug'),
    ],
  ],
  list: ['a>x x.each>y y>x x.done>z', ({ x }) => [forEach(x, 'The files')]],
  parallel: ['a>y a>x x>z y>z', ({ x }) => [command(x)]],
  blocked: ['a>x x.yes>z x.no>r', ({ x, r }) => [decision(x), step(r, 'end', { outcome: 'failure' })]],
};

const required = { required: true };
const sumStep = (name) =>
  step(name, 'mcp', { serverId: 'everything', mode: 'detailed', toolName: 'get-sum', parameterValues: { a: 1, b: 2 } });
const saysEcho = { ...required, expect: { value: '{{result}}', is: 'contains', to: 'Echo' } };

/** These parts also have hooks. Runsheet makes a hook's call on a real server, or the agent makes it. */
const HOOKED_PARTS = {
  hookOnResult: ['a>y y>z', () => [], ({ y }) => [echoHook(`${y}-hook`, after(y), `{{steps.${y}}}`, saysEcho)]],
  hookOnFailure: [
    'a>x x>z x.failure>z',
    ({ x }) => [withField(x, 'number', { onFailure: true })],
    ({ x }) => [echoHook(`${x}-hook`, after(x), `{{steps.${x}.v}}`)],
  ],
  hookOnDecision: ['a>x x.yes>y x.no>z y>z', ({ x }) => [decision(x)], ({ x }) => [agentHook(`${x}-hook`, before(x))]],
  hookOnItems: [
    'a>x x.each>y y>x x.done>z',
    ({ x }) => [forEach(x, 'The files')],
    ({ y }) => [agentHook(`${y}-hook`, after(y))],
  ],
  hookOnGroup: [
    'a>x a>y x>z y>z',
    ({ x, y, r }) => [step(r, 'group'), command(x, {}, { parentId: r }), step(y, 'prompt', {}, { parentId: r })],
    ({ r }) => [agentHook(`${r}-hook`, after(r))],
  ],
  hookOnTool: [
    'a>x x>z',
    ({ x }) => [sumStep(x)],
    ({ a, x }) => [
      echoHook(`${x}-hook`, { event: 'afterTool', tool: 'mcp__everything__get-sum' }, `{{steps.${a}}}`, required),
    ],
  ],
  hookAtEnd: ['a>y y>z', () => [], ({ y }) => [echoHook(`${y}-hook`, END, `{{steps.${y}}}`, required)]],
};

/** The check `x`, which `f` fixes, comes before the action `r`. */
const RECHECKED_PART = [
  'a>x x>y x.failure>f f>x*2 y>r r>z',
  ({ x, r }) => [command(x, { required: true, recheck: true }), command(r, { required: true, recheck: false })],
];

const SHAPES = { ...PARTS, ...HOOKED_PARTS, rechecked: RECHECKED_PART };

const part = fc.record({ kind: fc.constantFrom(...Object.keys(PARTS)), number: fc.nat(3) });

/** Each command runs the next of the scripts that `scriptCommands` writes. */
function workflowFrom(parts, scripts) {
  const wires = ['start>a0', `a${parts.length}>end`];
  const nodes = [];
  const mcpHooks = [];
  for (const [index, { kind, number }] of parts.entries()) {
    const [shape, nodesOf, hooksOf = () => []] = SHAPES[kind];
    const names = {
      a: `a${index}`,
      f: `f${index}`,
      x: `x${index}`,
      y: `y${index}`,
      r: `r${index}`,
      z: `a${index + 1}`,
    };
    wires.push(shape.replace(/\b[afxyrz]\b/g, (name) => names[name]));
    nodes.push(...nodesOf(names, number));
    mcpHooks.push(...hooksOf(names));
  }
  for (const { id, data } of nodes.filter(({ type }) => type === 'shell')) data.command = `. '${scripts}/${id}.sh'`;
  return workflowWithLimits(wires.join(' '), nodes, { tracking: true, mcpHooks, inputs: [{ name: 'size' }] });
}

const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value));

function scriptCommands(workflow, { steps = {} }, scripts) {
  rmSync(scripts, { recursive: true, force: true });
  mkdirSync(scripts);
  for (const { id } of workflow.nodes.filter(({ type }) => type === 'shell')) {
    const visits = steps[id] ?? [{}];
    const cases = visits.map(({ output = '', failed, exitCode = failed ? 1 : 0 }, index) => {
      const pattern = index === visits.length - 1 ? '*' : index + 1;
      return `${pattern}) echo '${textOf(output)}'; exit ${exitCode};;`;
    });
    const counter = join(scripts, `${id}.count`);
    writeFileSync(counter, '1\n');
    const count = `read visit < '${counter}'; echo $((visit + 1)) > '${counter}'; case $visit in`;
    writeFileSync(join(scripts, `${id}.sh`), [count, ...cases, 'esac'].join('\n'));
  }
}

/** Reports only what an honest agent could: the option that the user chose, and no result with a failure. */
function honestReport({ type }, { failed, reason, branch, output = '' }) {
  if (failed) return { failed, reason };
  if (type === 'askUserQuestion') return { branch, output: branch };
  return { branch, output: textOf(output) };
}

/** Reports through the built command. It takes no inputs or verdicts. */
async function reportByCommand(project, { node, failed, reason, branch, output }) {
  const flags = Object.entries({ reason, branch, output }).filter(([, value]) => value);
  const args = [node, ...(failed ? ['--failed'] : []), ...flags.flatMap(([name, value]) => [`--${name}`, value])];
  const { stderr } = await sessionOf(project).step(...args);
  return { refusal: stderr || undefined };
}

async function realRun(project, workflow, { steps = {}, inputs = {} }, { usesCommand = false } = {}) {
  const { root } = project;
  const callSumTool = () => sessionOf(project).send('afterSum');
  rmSync(join(root, '.runsheet/runs'), { recursive: true, force: true });
  rmSync(join(root, 'edited.txt'), { force: true });
  const report = (node, typed) => reportStep(root, 'sample.one', { node, input: [], pass: [], fail: [], ...typed });
  await report('start', { input: Object.entries(inputs).map((pair) => pair.join('=')) });
  for (;;) {
    const [record] = readHistory(root);
    const path = record.steps.slice(1).map(({ nodeId }) => nodeId);
    if (record.status !== 'running') return { status: record.status, path, hooks: outcomesOf(record) };
    const waiting = record.hooks.find(({ status }) => status === 'waiting');
    if (waiting) {
      await callSumTool();
      expect((await report('start', { pass: [waiting.name] })).refusal).toBeUndefined();
      continue;
    }
    const node = workflow.nodes.find(({ id }) => id === record.current[0]);
    if (node.type === 'mcp') {
      await callSumTool();
      // The call counts as the step's report, unless a hook has ended the run.
      if (readHistory(root)[0].current[0] !== node.id) continue;
    }
    const visits = steps[node.id] ?? [node.type === 'forEach' ? { output: [] } : {}];
    const visit = visits[path.filter((id) => id === node.id).length] ?? visits.at(-1);
    const isBlankResult = node.outputs && !visit.failed && !visit.output;
    const given = isBlankResult ? { output: { v: node.outputs[0].type === 'list' ? [] : 0 } } : visit;
    // The text differs at each step of the run, so no edit restores the files that a check passed on.
    if (visit.changesFiles) project.write('edited.txt', String(path.length));
    const typed = honestReport(node, given);
    const answer = usesCommand ? reportByCommand(project, { node: node.id, ...typed }) : report(node.id, typed);
    expect((await answer).refusal).toBeUndefined();
  }
}

/** Returns a function that exports a workflow of random parts, and generates its scenarios. */
function workflowInstaller() {
  const project = createSandbox();
  onTestFinished(project.remove);
  const { root, home } = project;
  // Reports are made in this process and tool events go through the command, so both need the same data folder.
  for (const [name, value] of Object.entries(project.env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  // The scripts keep counts, which in the project would look like changed files.
  const scripts = join(home, 'scripts');
  project.write('.mcp.json', { mcpServers: { everything: realServer('everything') } });

  return async (parts) => {
    const workflow = workflowFrom(parts, scripts);
    project.write(FILE, workflow);
    const needsTrust =
      workflow.nodes.some(({ type }) => type === 'shell') || workflow.mcpHooks.some(isCalledByRunsheet);
    if (needsTrust) trustTargets(root, [join(root, FILE), 'everything'], () => undefined);
    await writeExport(root, await compileExport(root, { workflow, file: FILE, target: 'claude-skill' }));

    const prepared = prepareWorkflow(workflow);
    const { scenarios, uncovered } = generateScenarios(prepared, []);
    expect(uncovered).toEqual([]);
    function playForReal(scenario, options) {
      scriptCommands(workflow, scenario, scripts);
      return realRun(project, workflow, scenario, options);
    }
    return { prepared, scenarios: readScenarios(withScenarios('', scenarios)), playForReal };
  };
}

/** Returns a check that plays each generated scenario for real. `seen` collects the kinds of parts and the statuses. */
function scenarioChecker(seen) {
  const install = workflowInstaller();
  return async (parts) => {
    const { prepared, scenarios, playForReal } = await install(parts);
    for (const scenario of scenarios) {
      const hooks = outcomesOf(runScenario(prepared, scenario).rehearsal.simulation.record);
      expect(await playForReal(scenario)).toEqual({ ...scenario.expect, hooks });
      seen.add(scenario.expect.status);
    }
    for (const { kind } of parts) seen.add(kind);
  };
}

it('every generated scenario takes the same path as a real run', async () => {
  const seen = new Set();
  const agrees = fc.asyncProperty(fc.array(part, { minLength: 1, maxLength: 4 }), scenarioChecker(seen));
  await fc.assert(agrees, { seed: 23, numRuns: 16, endOnFailure: true });
  expect([...seen].sort()).toEqual([...Object.keys(PARTS), 'completed', 'failed'].sort());
});

it.each(Object.keys(HOOKED_PARTS).map((kind, seed) => [kind, 23 ** seed]))(
  'and fires the same hooks, with %s among random parts',
  async (kind, seed) => {
    const parts = fc.tuple(part, part).map(([first, last]) => [first, { kind }, last]);
    await fc.assert(fc.asyncProperty(parts, scenarioChecker(new Set())), { seed, numRuns: 1, endOnFailure: true });
  },
);

it('and repeats the same checks as the built command does, when steps change files', async () => {
  const install = workflowInstaller();
  const seen = new Set();
  const edits = fc.array(fc.record({ changesFiles: fc.constantFrom(true, true, false) }), {
    minLength: 1,
    maxLength: 3,
  });
  const repeats = fc.array(fc.record({ failed: fc.boolean() }), { minLength: 2, maxLength: 3 });
  // `y0` comes before the action, and `a2` is the last step. The check `x0` passes at first and in the end.
  const entries = fc.record({ y0: edits, a2: edits, x0: repeats.map((visits) => [{}, ...visits, {}]) });

  const agrees = fc.asyncProperty(part, entries, async (lastPart, steps) => {
    const { prepared, scenarios, playForReal } = await install([{ kind: 'rechecked' }, lastPart]);
    const [generated] = scenarios;
    const scenario = { ...generated, steps: { ...generated.steps, ...steps }, expect: undefined };
    const { status, path, rehearsal } = runScenario(prepared, scenario);
    expect(await playForReal(scenario, { usesCommand: true })).toEqual({ status, path, hooks: [] });
    for (const { recheck, failed, notRepeated } of rehearsal.simulation.historyWithoutSkips) {
      if (recheck) seen.add(failed ? 'failed recheck' : 'passed recheck');
      if (notRepeated) seen.add('action not repeated');
    }
  });
  await fc.assert(agrees, { seed: 23, numRuns: 5, endOnFailure: true, unbiased: true });
  expect([...seen].sort()).toEqual(['action not repeated', 'failed recheck', 'passed recheck']);
}, 120_000);
