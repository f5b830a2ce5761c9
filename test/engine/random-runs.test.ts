import fc from 'fast-check';
import { expect, it } from 'vitest';
import { after, echoHook } from '../runs/support.ts';
import { decision, step } from '../support/workflows.ts';
import { command, forEach, ruled, runOf, workflowWithLimits } from './support.ts';

/** Workflows are built from nested blocks, so a plain recursive walk says what a run must do. */
const { block } = fc.letrec((tie) => {
  const inner = tie('block');
  const kind = (type, parts = {}) => fc.record({ type: fc.constant(type), ...parts });
  return {
    block: fc.oneof(
      { maxDepth: 4, depthSize: 'medium' },
      kind('work'),
      kind('pair', { a: inner, b: inner }),
      kind('fork', { a: inner, b: inner }),
      kind('rule', { a: inner, b: inner }),
      kind('rescue', { a: inner }),
      kind('retry', { a: inner, limit: fc.integer({ min: 1, max: 2 }), continues: fc.boolean() }),
      kind('gate', { a: inner, required: fc.boolean() }),
      kind('each', { a: inner }),
      kind('together'),
      kind('optional', { by: fc.constantFrom('rule', 'condition'), isCommand: fc.boolean() }),
      kind('tested', { a: inner }),
    ),
  };
});

/** Every block begins with the step `id` and ends with `id-z`. */
function build(part, id, wires, nodes) {
  const [z, own] = [`${id}-z`, `${id}-x`];
  const through = (key, from, to) => {
    build(part[key], id + key, wires, nodes);
    wires.push(`${from}>${id}${key}`, `${id}${key}-z>${to}`);
  };
  const { type } = part;
  if (type === 'work') wires.push(`${id}>${z}`);
  if (type === 'pair') through('a', id, own);
  if (type === 'pair') through('b', own, z);
  if (type === 'fork') for (const key of 'ab') through(key, id, z);
  if (!['work', 'pair', 'fork', 'retry'].includes(type)) wires.push(`${id}>${own}`);
  if (type === 'rule') {
    nodes.push(ruled(own, `{{steps.${id}}}`, 'above', 0));
    through('a', `${own}.yes`, z);
    through('b', `${own}.no`, z);
  }
  if (type === 'rescue' || type === 'gate') {
    nodes.push(
      type === 'gate' ? command(own, { required: part.required }) : step(own, 'prompt', {}, { onFailure: true }),
    );
    wires.push(`${own}>${z}`);
    through('a', `${own}.failure`, z);
  }
  if (type === 'optional') {
    const rule = { any: [1, 2].map((to) => ({ value: `{{steps.${id}}}`, is: 'equals', to })) };
    const onlyIf = part.by === 'rule' ? { rule } : { condition: 'It is needed' };
    nodes.push(part.isCommand ? command(own, {}, { onlyIf }) : step(own, 'prompt', {}, { onlyIf }));
    wires.push(`${own}>${z}`, ...(part.isCommand ? [`${own}.failure>${z}`] : []));
  }
  if (type === 'tested') {
    const test = `${id}-test`;
    nodes.push(
      step(own, 'prompt', {}, { onFailure: true }),
      ruled(test, `{{steps.${own}.outcome}}`, 'equals', 'failed'),
    );
    wires.push(`${own}>${test}`, `${own}.failure>${test}`, `${test}.no>${z}`);
    through('a', `${test}.yes`, z);
  }
  if (type === 'retry') {
    nodes.push(decision(own));
    through('a', id, own);
    wires.push(`${own}.yes>${z}`, `${own}.no>${id}a*${part.limit}`, ...(part.continues ? [`${own}.no>${z}!`] : []));
  }
  if (type === 'each' || type === 'together') {
    nodes.push(forEach(own, 'Some items', { parallel: type === 'together' }));
    wires.push(`${own}.done>${z}`);
    if (type === 'each') through('a', `${own}.each`, own);
    else wires.push(`${own}.each>${id}a`, `${id}a>${own}`);
  }
}

/** What each step answers depends only on which visit it is, so it does not matter how parallel paths interleave. */
function answersFrom(numbers) {
  const visits = {};
  const next = (id) => {
    visits[id] = (visits[id] ?? 0) + 1;
    return numbers[[...id].reduce((sum, letter) => sum * 3 + letter.charCodeAt(0), visits[id]) % numbers.length];
  };
  const judged = {};
  const judge = (id) => {
    judged[id] = (judged[id] ?? 0) + 1;
    return numbers[(id.length + judged[id]) % numbers.length] > 0;
  };
  return { visits, next, judge };
}

/** Counts the visits that a run must make. Gives false if it must stop at a loop that has reached its limit. */
function walk(part, id, answers) {
  const inner = (key) => walk(part[key], id + key, answers);
  const own = () => answers.next(`${id}-x`);
  const first = answers.next(id);
  const repeat = (times, work) => Array.from({ length: times }).every(work);
  const walks = {
    work: () => true,
    pair: () => inner('a') && own() >= 0 && inner('b'),
    fork: () => inner('a') && inner('b'),
    rule: () => inner(first > 0 ? 'a' : 'b'),
    rescue: () => own() > 0 || inner('a'),
    tested: () => own() > 0 || inner('a'),
    optional() {
      const holds = part.by === 'rule' ? first > 0 : answers.judge(`${id}-x`);
      return !holds || own() >= 0;
    },
    gate() {
      const passes = own() > 0;
      if (part.required) answers.gates.push(passes);
      return passes || inner('a');
    },
    retry() {
      for (let round = 0; round <= part.limit; round++) {
        if (!inner('a')) return false;
        if (own() > 0) return true;
      }
      return part.continues;
    },
    each: () => repeat(own(), () => inner('a')),
    together: () => repeat(own(), () => answers.next(`${id}a`) >= 0),
  };
  return walks[part.type]() && answers.next(`${id}-z`) >= 0;
}

/** Whether the agent leaves out a report that the plan does not ask for. */
const SKIPS = { sparse: () => true, full: () => false, mixed: (pick) => pick() % 2 === 0 };

function obey(run, answers, pick, skips) {
  const { current } = run.state.record;
  const planned = (stepId) => run.plan.steps.find((one) => one.id === stepId);
  let id = current[pick() % current.length];
  while (planned(id).unreported && skips(pick)) {
    answers.next(id);
    id = planned(id).exits[0].to[0].step;
  }
  const { command: isCommand, forEach: isList, failure, exits } = planned(id);
  const { condition, judgedFirst } = planned(id).onlyIf ?? {};
  const mustJudge = judgedFirst ? run.state.progress.unjudged.includes(id) : condition !== undefined;
  if (mustJudge && !answers.judge(id)) return run.report(id, { skip: true });
  if (mustJudge && judgedFirst) return run.report(id, { begin: true });
  const answer = answers.next(id);
  if (isCommand) {
    const { number } = run.commands().find((order) => order.step.id === id);
    run.send({ type: 'commandEnded', number, outcome: { exitCode: answer > 0 ? 0 : 1, stdout: '', stderr: '' } });
    return undefined;
  }
  if (isList) return run.report(id, { output: JSON.stringify(Array(answer).fill('same')) });
  if (exits.length > 1) return run.report(`${id}.${answer > 0 ? 'yes' : 'no'}`);
  const round = run.state.progress.rounds?.find(({ step: owner, isOpen }) => isOpen && `${owner.slice(0, -2)}a` === id);
  const item = round && [round.item, ...round.left][pick() % (round.left.length + 1)] + 1;
  return run.report(id, { output: String(answer), failed: Boolean(failure) && answer === 0, item });
}

it.each(Object.keys(SKIPS))(
  'with %s reporting, a run of any nesting visits what a plain walk does, however it is interrupted',
  (reporting) => {
    const seen = new Set();
    let hasCoveredSteps = false;
    const numbers = fc.array(fc.nat(2), { minLength: 7, maxLength: 7 });
    const agrees = fc.property(block, numbers, fc.infiniteStream(fc.nat(999)), (part, values, picks) => {
      const [wires, nodes] = [['start>n', 'n-z>end'], []];
      build(part, 'n', wires, nodes);
      const mcpHooks = [echoHook('log', after('na'), 'log', { required: true })];
      const run = runOf(workflowWithLimits(wires.join(' '), nodes, { mcpHooks }));
      const expected = { ...answersFrom(values), gates: [] };
      const reachesEnd = walk(part, 'n', expected);

      const answers = answersFrom(values);
      const pick = () => picks.next().value;
      run.walk('start');
      while (run.state.record.status === 'running') {
        if (pick() % 10 === 0) {
          run.send({ type: 'interrupt', reason: 'Killed' });
          run.state = JSON.parse(JSON.stringify(run.state));
          run.send({ type: 'resume' });
        }
        expect(obey(run, answers, pick, SKIPS[reporting])).toBeUndefined();
      }
      const { status, reason = '', hooks } = run.state.record;
      if (run.state.record.steps.some(({ reportedWith }) => reportedWith)) hasCoveredSteps = true;
      seen.add(reason.match(/limit|required command/)?.[0] ?? status);
      if (!reachesEnd) return void expect(reason).toContain('has reached its limit');
      expect(answers.visits).toEqual(expected.visits);
      const listed = {};
      for (const { nodeId, skipped } of run.state.record.steps) {
        if (skipped) seen.add('skipped');
        else listed[nodeId] = (listed[nodeId] ?? 0) + 1;
      }
      expect(listed).toMatchObject(expected.visits);
      expect(hooks).toHaveLength(expected.visits.na ?? 0);
      if (expected.gates.every(Boolean)) expect(status).toBe('completed');
      if (expected.gates.at(-1) === false) expect(reason).toContain('has not passed since');
    });
    fc.assert(agrees, { seed: 16, numRuns: 200 });
    expect(hasCoveredSteps).toBe(reporting !== 'full');
    expect([...seen].sort()).toEqual(['completed', 'limit', 'required command', 'skipped']);
  },
);
