// Draws each random workflow twice: with calls, and with the called steps in place. The drawing knows nothing of the expansion.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { prepareWorkflow } from '../../src/rehearsal/prepare.ts';
import { Simulation } from '../../src/rehearsal/simulation.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { command, forEach, ruled, workflowWithLimits } from '../engine/support.ts';
import { decision, step } from '../support/workflows.ts';

const { blocks } = fc.letrec((tie) => {
  const kind = (name, fields = {}) => fc.record({ kind: fc.constant(name), ...fields });
  const call = kind('call', {
    body: tie('blocks'),
    isCaught: fc.boolean(),
    isRepeated: fc.boolean(),
    mode: fc.constantFrom('{{inputs.mode}}', 'fast', 'slow'),
  });
  return {
    blocks: fc.array(tie('block'), { minLength: 1, maxLength: 3 }),
    block: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(kind('prompt'), kind('command'), kind('stop'), kind('retry', { limit: fc.integer({ min: 1, max: 2 }) })),
      { arbitrary: call, weight: 4 },
      kind('choice', { body: tie('blocks') }),
      kind('rule', { body: tie('blocks') }),
      kind('again', { body: tie('blocks') }),
      kind('each', { body: tie('blocks') }),
      kind('parallel'),
      kind('optional'),
    ),
  };
});

/** Draws blocks into `sheet`. Each function takes the ports that lead in, and returns those that lead on. */
function drawer(sheet, scope) {
  const { prefix, mode, failures, called } = scope;
  let count = 0;
  const wire = (ports, to, mark = '') => sheet.wires.push(...ports.map((port) => `${port}>${to}${mark}`));
  function add(ports, make) {
    const name = `${prefix}s${count++}`;
    sheet.nodes.push(make(name));
    wire(ports, name);
    return name;
  }
  const prompt = (ports) => add(ports, (name) => step(name));
  function failable(ports, make) {
    const name = add(ports, (id) => ({ ...make(id), onFailure: failures ? true : undefined }));
    failures?.push(`${name}.failure`);
    return name;
  }

  function call(ports, block, workflow) {
    const given = block.mode.replace('{{inputs.mode}}', mode);
    const name = `${prefix}s${count++}`;
    let onward = [name];
    let failed = [];
    if (called) {
      called[workflow] = draw(block.body, called);
      const data = { workflow, inputs: { mode: given, list: '{{inputs.list}}' } };
      sheet.nodes.push(step(name, 'workflow', data, { onFailure: block.isCaught }));
      wire(ports, name);
      if (block.isCaught) failed = [`${name}.failure`];
    } else {
      const inner = { prefix: `${name}_`, mode: given, failures: block.isCaught ? failed : failures };
      onward = drawer(sheet, inner)(block.body, ports);
    }
    if (!block.isCaught) return onward;
    const handler = `${prefix}s${count++}`;
    sheet.nodes.push(step(handler));
    for (const port of failed) wire([port.replace('!', '')], handler, port.endsWith('!') ? '!' : '');
    return [...onward, handler];
  }

  const KINDS = {
    prompt: (ports) => [failable(ports, (name) => step(name, 'prompt', { prompt: 'May fail.' }))],
    command: (ports) => [failable(ports, (name) => command(name, { command: 'check' }))],
    stop(ports) {
      const choice = add(ports, decision);
      const end = `${prefix}s${count++}`;
      if (failures) failures.push(`${choice}.no`);
      else {
        sheet.nodes.push(step(end, 'end', { outcome: 'failure' }));
        wire([`${choice}.no`], end);
      }
      return [`${choice}.yes`];
    },
    retry(ports, { limit }) {
      const check = add(ports, (name) => command(name, { command: 'check' }));
      const fix = prompt([`${check}.failure`]);
      wire([fix], check, `*${limit}`);
      failures?.push(`${fix}!`);
      return [check];
    },
    choice(ports, { body }) {
      const choice = add(ports, decision);
      return [...sequence(body, [`${choice}.yes`]), `${choice}.no`];
    },
    rule(ports, { body }) {
      const rule = add(ports, (name) => ruled(name, mode, 'equals', 'fast'));
      return [...sequence(body, [`${rule}.yes`]), `${rule}.no`];
    },
    again(ports, { body }) {
      const head = prompt(ports);
      const choice = add(sequence(body, [head]), decision);
      wire([`${choice}.no`], head, '*1');
      const giveUp = prompt([]);
      wire([`${choice}.no`], giveUp, '!');
      return [`${choice}.yes`, giveUp];
    },
    each(ports, { body }) {
      const loop = add(ports, (name) => forEach(name, '{{inputs.list}}'));
      wire([prompt(sequence(body, [`${loop}.each`]))], loop);
      return [`${loop}.done`];
    },
    parallel(ports) {
      const fork = prompt(ports);
      return [prompt([prompt([fork]), prompt([prompt([fork])])])];
    },
    /** Two parallel steps, of which one may be skipped, and a join that may be skipped because of their outcomes. */
    optional(ports) {
      const onlyIf = (rule) => (name) => step(name, 'prompt', {}, { onlyIf: { rule } });
      const fork = prompt(ports);
      const quick = add([fork], onlyIf({ value: mode, is: 'equals', to: 'fast' }));
      const check = add([fork], (name) => command(name, { command: 'check' }));
      const any = [quick, check].map((name) => ({ value: `{{steps.${name}.outcome}}`, is: 'equals', to: 'succeeded' }));
      return [add([quick, check, `${check}.failure`], onlyIf({ any }))];
    },
    call(ports, block) {
      const workflow = `w${scope.fileNumber?.()}`;
      const once = call(ports, block, workflow);
      return block.isRepeated ? call(once, block, workflow) : once;
    },
  };
  const sequence = (list, ports) => list.reduce((open, block) => KINDS[block.kind](open, block), ports);
  return sequence;
}

let files = 0;

/** With `called`, it draws calls, and adds their workflows there. */
function draw(list, called) {
  const sheet = { nodes: [], wires: [] };
  const scope = { prefix: '', mode: '{{inputs.mode}}', called, fileNumber: () => files++ };
  const last = drawer(sheet, scope)(list, ['start']);
  const wires = [...sheet.wires, ...last.map((port) => `${port}>end`)];
  return workflowWithLimits(wires.join(' '), sheet.nodes, { inputs: [{ name: 'mode' }, { name: 'list' }] });
}

const plainName = (name) => name.replaceAll('/', '_');

/** Each visit takes the next of `luck`, so two runs get the same answers for as long as they take the same path. */
function play(workflow, called, mode, luck) {
  const simulation = new Simulation(prepareWorkflow(workflow, called, 'all'));
  const { steps } = simulation.prepared.exportPlan;
  simulation.start({ mode, list: ['a', 'b'] });
  for (let turn = 0; simulation.pending().length > 0; turn++) {
    const [pending] = simulation.pending().sort((a, b) => plainName(a.step.name).localeCompare(plainName(b.step.name)));
    const isLucky = luck[turn % luck.length];
    const mayFail =
      pending.kind === 'command' ||
      steps.some(({ node }) => node.id === pending.id && node.data.prompt === 'May fail.');
    const answer = pending.kind === 'decision' ? { branch: isLucky ? 'yes' : 'no' } : { failed: mayFail && !isLucky };
    simulation.answer(pending, answer);
  }
  const calls = new Set(steps.filter(({ node }) => node.type === 'workflow').map(({ node }) => node.name));
  return { status: simulation.record.status, path: simulation.path.filter((name) => !calls.has(name)).map(plainName) };
}

test('calling a workflow gives the same path and status as drawing its steps in place', () => {
  const seen = { completed: 0, failed: 0, nested: 0 };
  const luck = fc.array(
    fc.nat(4).map((number) => number > 0),
    { minLength: 7, maxLength: 13 },
  );
  fc.assert(
    fc.property(blocks, fc.constantFrom('fast', 'slow'), luck, (list, mode, answers) => {
      const called = {};
      const withCalls = draw(list, called);
      expect(validateWorkflow(withCalls, called).filter(({ severity }) => severity === 'error')).toEqual([]);
      const expected = play(draw(list), {}, mode, answers);
      expect(play(withCalls, called, mode, answers)).toEqual(expected);
      seen[expected.status]++;
      if (expected.path.some((name) => /_.*_/.test(name))) seen.nested++;
    }),
    { seed: 30, numRuns: 120 },
  );
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(15);
});
