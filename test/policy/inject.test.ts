import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { inject } from '../../src/policy/inject.ts';
import { loadRules } from '../../src/project/policy-rules.ts';
import { removeHook } from '../../src/workflow/edits/hooks.ts';
import { buildGraph } from '../../src/workflow/graph/graph.ts';
import { runningOrder } from '../../src/workflow/graph/order.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { decision, overlapping, step, wiresOf, workflowOf } from '../support/workflows.ts';
import { BROWSER_CHECKS, codesOf, DATABASE_TASK, inPhase, phased, placed, projectWith, UI_TASK } from './support.ts';

const TYPES = 'mcp-supabase/type-generation';
const AUDIT = 'mcp-supabase/security-audit';
const REQUIRED_ONLY = { skipOptional: true };

const run = (workflow, task, options) => projectWith().inject(workflow, task, options);
const statusesOf = ({ hooks }) => Object.fromEntries(hooks.map(({ hook, status }) => [hook, status]));
const orderOf = (workflow) => runningOrder(buildGraph(workflow)).steps.map(({ name }) => name);
const hookOf = ({ mcpHooks }, name) => mcpHooks.find(({ origin }) => origin.hook === name);
const changed = (workflow, name, patch) => ({
  ...workflow,
  mcpHooks: workflow.mcpHooks.map((hook) => (hook.origin.hook === name ? { ...hook, ...patch } : hook)),
});

it('adds ordinary hooks, with their tools, inputs, outputs and reason', () => {
  const original = phased();
  const { workflow } = run(original, DATABASE_TASK);
  expect(original).toEqual(phased());
  expect(placed(workflow)).toEqual(['build database-migration', 'check security-audit', 'build type-generation']);
  expect(hookOf(workflow, 'security-audit')).toMatchObject({
    enabled: true,
    required: true,
    when: { event: 'afterStep', nodeId: 'check' },
    action: { serverId: 'supabase', mode: 'naturalLanguageParam', toolName: 'get_advisors' },
    origin: { plugin: 'mcp-supabase', hook: 'security-audit', policy: '12.1' },
    tools: ['get_advisors'],
    inputs: ['project_id', 'type: security'],
    outputs: ['advisories'],
    failureMode: 'fail_workflow',
    reason: 'Policy 12.1: Every database change gets a security audit. The task mentions "migration".',
  });
  expect(hookOf(workflow, 'type-generation')).toMatchObject({ required: false, failureMode: 'warn' });
  expect(readWorkflow(JSON.stringify(workflow))).toMatchObject({ repairs: [], workflow });
});

it('leaves the very same workflow when no hook is called for', () => {
  const workflow = phased();
  expect(run(workflow, 'fix a typo').workflow).toBe(workflow);
});

describe('choices', () => {
  it('skips optional hooks, and never a required one', () => {
    expect(statusesOf(run(phased(), DATABASE_TASK, REQUIRED_ONLY).review)['type-generation']).toBe('skipped');
    const { workflow, review } = run(phased(), DATABASE_TASK, { skip: [TYPES, AUDIT] });
    expect(placed(workflow)).toEqual(['build database-migration', 'check security-audit']);
    expect(codesOf(review.problems)).toEqual(['REQUIRED_HOOK_KEPT']);
  });

  it('adds a chosen hook with what must follow it', () => {
    const { workflow } = run(phased(), 'tidy up', { ...REQUIRED_ONLY, add: ['mcp-supabase/database-migration'] });
    expect(placed(workflow)).toEqual(['build database-migration', 'check security-audit']);
    expect(() => run(phased(), 'x', { add: ['mcp-supabase/securty-audit'] })).toThrow(/did you mean "security-audit"/);
  });

  it('takes other inputs and another server', () => {
    const options = { inputs: { [AUDIT]: ['project_id: abc'] }, servers: { 'mcp-supabase': 'db' } };
    const audit = hookOf(run(phased(), DATABASE_TASK, options).workflow, 'security-audit');
    expect(audit).toMatchObject({ inputs: ['project_id: abc'], action: { serverId: 'db' } });
  });

  it('names a server that is not configured, with the remedy', () => {
    const { problems } = run(phased(), `${UI_TASK} in supabase`, { configuredServers: ['supabase'] }).review;
    expect(problems).toMatchObject([{ code: 'MCP_SERVER_UNKNOWN', severity: 'warning' }]);
    expect(problems[0].message).toMatch(/"chrome-devtools".*\.mcp\.json.*server_name/);
  });

  it('says that an optional hook has no phase to go to', () => {
    const { review, workflow } = run(phased(), 'rename a column');
    expect(codesOf(review.problems)).toEqual(['OPTIONAL_HOOK_LEFT_OUT']);
    expect(workflow.mcpHooks).toBeUndefined();
  });
});

describe('where a phase ends', () => {
  const consoleChecks = (workflow) => placed(run(workflow, UI_TASK).workflow).filter((line) => /console/.test(line));
  const validating = (...names) => names.map((name) => inPhase(name, 'validate'));

  it('is its last step', () => {
    expect(consoleChecks(workflowOf('start>a a>x x>b b>y y>end', validating('a', 'b')))).toEqual(['b console-check']);
  });

  it('does not depend on letter case', () => {
    expect(consoleChecks(workflowOf('start>a a>end', [inPhase('a', 'Validate')]))).toEqual(['a console-check']);
  });

  it('is each branch that it ends on', () => {
    const workflow = workflowOf('start>if if.yes>a if.no>b a>end b>end', [decision('if'), ...validating('a', 'b')]);
    expect(consoleChecks(workflow)).toEqual(['a console-check', 'b console-check']);
    const injected = run(workflow, UI_TASK).workflow;
    expect(validateWorkflow(injected)).toEqual([]);
    const halved = removeHook(injected, injected.mcpHooks[0].id);
    expect(codesOf(validateWorkflow(halved))).toEqual(['REQUIRED_CHECK_AVOIDABLE']);
    expect(validateWorkflow(run(halved, '').workflow)).toEqual([]);
  });

  it('is not a step that only loops back, or a disabled one', () => {
    const nodes = [decision('if'), ...validating('a', 'retry'), { ...inPhase('off', 'validate'), disabled: true }];
    expect(consoleChecks(workflowOf('start>a a>if if.no>retry retry>a if.yes>off off>end', nodes))).toEqual([
      'a console-check',
    ]);
  });

  it('is the group that has the phase', () => {
    const members = ['a', 'b'].map((name) => step(name, 'prompt', {}, { parentId: 'checks' }));
    const workflow = workflowOf('start>a a>b b>end', [step('checks', 'group', {}, { phase: 'validate' }), ...members]);
    expect(consoleChecks(workflow)).toEqual(['checks console-check']);
    expect(validateWorkflow(run(workflow, UI_TASK).workflow)).toEqual([]);
  });
});

describe('a missing phase', () => {
  const withoutExecute = () => workflowOf('start>a a>check check>z z>end', [inPhase('check', 'validate')]);

  it('is a question, and nothing changes until it has an answer', () => {
    const original = withoutExecute();
    const { review, workflow } = run(original, DATABASE_TASK);
    expect(workflow).toBe(original);
    expect(review.hooks[0]).toMatchObject({ phase: 'execute', hook: 'database-migration', status: 'unplaced' });
    expect(review.problems[0]).toMatchObject({ code: 'PHASE_MISSING', severity: 'error' });
    expect(review.questions).toMatchObject([
      { phase: 'execute', answered: false, steps: [{ id: 'a' }, { id: 'check' }] },
    ]);
  });

  it.each(['a', 'check'])('goes to the step %s, before the audit, and is not asked about again', (name) => {
    const { workflow } = run(withoutExecute(), DATABASE_TASK, { ...REQUIRED_ONLY, steps: { execute: name } });
    expect(placed(workflow)).toEqual([`${name} database-migration`, 'check security-audit']);
    expect(validateWorkflow(workflow)).toEqual([]);
    expect(run(workflow, DATABASE_TASK, REQUIRED_ONLY)).toMatchObject({ workflow, review: { questions: [] } });
    expect(placed(run(workflow, DATABASE_TASK).workflow)).toContain(`${name} type-generation`);
  });

  it.each([
    ['z', /would break the required order/],
    ['nowhere', /is not a step that runs/],
  ])('cannot go to %s', (name, message) => {
    const { review, workflow } = run(withoutExecute(), DATABASE_TASK, { steps: { execute: name } });
    expect(review.problems[0]).toMatchObject({ code: 'PHASE_STEP_INVALID', message: expect.stringMatching(message) });
    expect(workflow.mcpHooks).toBeUndefined();
  });

  it.each([
    [withoutExecute(), 'start a execute check z end'],
    [workflowOf('start>a a>end'), 'start a execute validate end'],
    [workflowOf('start>end'), 'start execute validate end'],
    [workflowOf('start>a a>z z>end', [inPhase('a', 'execute')]), 'start a z validate end'],
  ])('is added in its order (%#)', (original, order) => {
    const { workflow } = run(original, `${UI_TASK} and its migration`, { addPhases: true });
    expect(orderOf(workflow)).toEqual(order.split(' '));
    expect(validateWorkflow(workflow)).toEqual([]);
  });

  it('is added on every way to finish', () => {
    const original = workflowOf('start>if if.yes>a a>end if.no>b', [decision('if')]);
    const { workflow } = run(original, DATABASE_TASK, { addPhases: true });
    expect(codesOf(validateWorkflow(workflow))).toEqual(['DEAD_END']);
  });

  it.each([
    ['parallel checks', 'start>v1 start>v2 start>v3', 'execute>v1 execute>v2 execute>v3 start>execute'],
    ['parallel work', 'start>a start>b a>v1 b>v2', 'a>execute b>execute execute>v1 execute>v2 start>a start>b'],
    [
      'a decision in one of them',
      'start>if start>v3 if.yes>v1 if.no>v2',
      'execute>if execute>v3 if.no>v2 if.yes>v1 start>execute',
    ],
    [
      'branches, once on each',
      'start>if if.yes>v1 if.no>v2',
      'execute-2>v2 execute>v1 if.no>execute-2 if.yes>execute start>if',
    ],
    ['a body, before its for-each', 'start>for for.each>v1 v1>for', 'execute>for for.each>v1 start>execute v1>for'],
  ])('is passed once by a run: %s', (_, wires, expected) => {
    const nodes = [decision('if'), step('for', 'forEach'), ...['v1', 'v2', 'v3'].map((id) => inPhase(id, 'validate'))];
    const { workflow } = run(workflowOf(wires, nodes), DATABASE_TASK, { addPhases: true });
    expect(wiresOf(workflow)).toBe(expected);
  });

  it('is one step where parallel paths finish, and none on a failure that fails the run', () => {
    const { workflow } = run(workflowOf('start>a start>b a>end', [step('b', 'shell')]), UI_TASK, { addPhases: true });
    expect(wiresOf(workflow)).toBe('a>validate b>validate start>a start>b validate>end');
  });

  it('is added on any number of branches, with no step on top of another', () => {
    const ids = Array.from({ length: 30 }, (_, index) => `v${index}`);
    const nodes = [
      step('pick', 'switch', { branches: ids.map((id) => ({ id, label: id, condition: id })) }),
      ...ids.map((id) => inPhase(id, 'validate')),
    ];
    const original = workflowOf(`start>pick ${ids.map((id) => `pick.${id}>${id} ${id}>end`).join(' ')}`, nodes);
    const { workflow } = run(original, DATABASE_TASK, { addPhases: true });
    expect(workflow.nodes.filter(({ phase }) => phase === 'execute')).toHaveLength(30);
    expect(validateWorkflow(workflow)).toEqual([]);
    expect(overlapping(workflow)).toEqual([]);
  });

  it('brings the optional hooks of an added phase too', () => {
    const { review } = run(withoutExecute(), DATABASE_TASK, { addPhases: ['execute'] });
    expect(statusesOf(review)['type-generation']).toBe('add');
  });
});

describe('the audit always follows the migration', () => {
  it('also where validate comes before execute', () => {
    const nodes = [inPhase('build', 'execute'), inPhase('check', 'validate')];
    const { workflow } = run(workflowOf('start>check check>build build>end', nodes), DATABASE_TASK, REQUIRED_ONLY);
    expect(placed(workflow)).toEqual(['build database-migration', 'check security-audit', 'build security-audit']);
  });

  it('also where the audit came first, on the same step', () => {
    const audited = run(workflowOf('start>check check>end', [inPhase('check', 'validate')]), 'review the RLS').workflow;
    const { workflow } = run(audited, DATABASE_TASK, { ...REQUIRED_ONLY, steps: { execute: 'check' } });
    expect(placed(workflow)).toEqual(['check database-migration', 'check security-audit']);
  });
});

describe('after an injection', () => {
  const injected = () => run(phased(), UI_TASK).workflow;

  it.each([
    ['deleting', (workflow) => removeHook(workflow, hookOf(workflow, 'console-check').id), 'MISSING', 'add'],
    ['disabling', (workflow) => changed(workflow, 'console-check', { enabled: false }), 'DISABLED', 'restore'],
    ['relaxing', (workflow) => changed(workflow, 'console-check', { required: false }), 'DISABLED', 'restore'],
  ])('%s a mandatory hook is an error, which any injection fixes', (_, damage, code, status) => {
    const damaged = damage(injected());
    expect(validateWorkflow(damaged)).toMatchObject([{ code: `REQUIRED_CHECK_${code}`, severity: 'error' }]);
    const { review, workflow } = run(damaged, '');
    expect(statusesOf(review)).toEqual({ 'console-check': status });
    expect(validateWorkflow(workflow)).toEqual([]);
  });

  it('a path round the phase is an error, and the review says so beforehand', () => {
    const original = workflowOf('start>if if.yes>check check>end if.no>end', [
      decision('if'),
      inPhase('check', 'validate'),
    ]);
    const { review, workflow } = run(original, UI_TASK);
    const avoidable = BROWSER_CHECKS.map(() => 'REQUIRED_CHECK_AVOIDABLE');
    expect(codesOf(review.problems)).toEqual(avoidable);
    expect(codesOf(validateWorkflow(workflow))).toEqual(avoidable);
  });

  it.each([
    [{ event: 'workflowStart' }],
    [{ event: 'afterStep', nodeId: 'build' }],
    [{ event: 'beforeTool', tool: 'Edit' }],
  ])('a mandatory hook moved to %j is an error, and an injection moves it back', (when) => {
    const moved = changed(injected(), 'console-check', { when });
    expect(codesOf(validateWorkflow(moved))).toEqual(['REQUIRED_CHECK_MISPLACED']);
    const { review, workflow } = run(moved, '');
    expect(review.hooks).toMatchObject([{ hook: 'console-check', status: 'move', nodeIds: ['check'] }]);
    expect(workflow).toEqual(injected());
  });

  it('an audit before its migration is an error, and an injection fixes it', () => {
    const original = workflowOf('start>check check>end', [inPhase('check', 'validate')]);
    const { workflow } = run(original, DATABASE_TASK, { ...REQUIRED_ONLY, steps: { execute: 'check' } });
    const swapped = { ...workflow, mcpHooks: workflow.mcpHooks.toReversed() };
    expect(codesOf(validateWorkflow(swapped))).toEqual(['REQUIRED_CHECK_UNORDERED']);
    expect(run(swapped, '').workflow).toEqual(workflow);
    const last = changed(workflow, 'database-migration', { when: { event: 'workflowEnd' } });
    expect(codesOf(validateWorkflow(last))).toEqual(['REQUIRED_CHECK_UNORDERED', 'REQUIRED_CHECK_LATE']);
  });

  it('a hook takes other inputs', () => {
    const options = { inputs: { [AUDIT]: ['project_id: abc'] } };
    const { workflow, review } = run(run(phased(), DATABASE_TASK).workflow, DATABASE_TASK, options);
    expect(statusesOf(review)['security-audit']).toBe('change');
    expect(hookOf(workflow, 'security-audit').inputs).toEqual(['project_id: abc']);
    expect(run(workflow, DATABASE_TASK, options).workflow).toBe(workflow);
  });

  it('a hook that the user moved or edited stays as it is', () => {
    const moved = changed(injected(), 'console-check', { when: { event: 'workflowEnd' }, name: 'Mine' });
    expect(run(moved, UI_TASK).workflow).toBe(moved);
  });
});

it('on any graph, adds every required hook, and nothing the second time', () => {
  const rules = loadRules(projectWith().root);
  const node = fc.record({
    phase: fc.constantFrom(undefined, undefined, 'execute', 'validate'),
    targets: fc.array(fc.nat(6), { maxLength: 2 }),
    decides: fc.boolean(),
    disabled: fc.constantFrom(false, false, false, true),
  });
  let settled = 0;
  const property = fc.property(fc.array(node, { minLength: 1, maxLength: 6 }), (plan) => {
    const nodes = plan.map(({ phase, decides, disabled }, index) => ({
      ...(decides ? decision(`n${index}`) : step(`n${index}`)),
      phase,
      disabled,
    }));
    const wires = plan.flatMap(({ targets, decides }, from) =>
      targets
        .filter((to) => to !== from)
        .map((to, port) => `n${from}${decides ? ['.yes', '.no'][port] : ''}>${plan[to] ? `n${to}` : 'end'}`),
    );
    const original = workflowOf([...new Set(['start>n0', ...wires])].join(' '), nodes);
    const task = `${UI_TASK} and its migration`;
    const { workflow, review } = inject(original, task, rules, { addPhases: true });
    if (review.questions.some(({ answered }) => !answered)) return workflow === original;
    settled++;
    expect(workflow.requiredChecks).toHaveLength(5);
    expect(codesOf(validateWorkflow(workflow)).filter((code) => /^REQUIRED_CHECK_(?!AVOID)/.test(code))).toEqual([]);
    expect(new Set(workflow.mcpHooks.map(({ id }) => id)).size).toBe(workflow.mcpHooks.length);
    expect(inject(workflow, task, rules, { addPhases: true }).workflow).toBe(workflow);
  });
  fc.assert(property, { seed: 7, numRuns: 400 });
  // A graph with an open question skips the assertions, so most must have none.
  expect(settled).toBeGreaterThan(350);
});
