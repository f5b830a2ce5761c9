import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { addNodes, createNode } from '../../src/workflow/edits/nodes.ts';
import { connect, wireRefusal } from '../../src/workflow/edits/wires.ts';
import { UserError } from '../../src/workflow/errors.ts';
import { KIND_NAMES } from '../../src/workflow/kinds/index.ts';
import { mapNodeText, portsOf } from '../../src/workflow/node.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { oldFile, oldNode, textsIn } from '../support/older.ts';
import { workflowOf } from '../support/workflows.ts';

const SEEDED = { seed: 130, numRuns: 500 };

const branches = ['A', 'B'].map((label) => ({ label, condition: label }));
const options = [
  { label: 'A', description: 'a' },
  { id: 'b', label: 'B' },
];
const stale = {
  serverId: 's',
  mode: 'aiToolSelection',
  toolName: 't',
  parameters: [{ name: 'p', type: 'string' }],
  parameterValues: { p: 1 },
  aiParameterConfig: { description: 'Describe it' },
  aiToolSelectionConfig: { taskDescription: 'A task', availableTools: ['t'] },
};
const older = oldFile(
  'start.out>q.in q.branch-0>b q.branch-1>s b.branch-0>m b.branch-1>k s.branch-0>a m>f k>end a>end f>end',
  [
    oldNode('g', 'group', { label: 'G' }, { style: { width: 400, height: 300 } }),
    oldNode('q', 'askUserQuestion', { questionText: '調査?', options, multiSelect: true }, { parentId: 'g' }),
    oldNode('b', 'branch', { branchType: 'conditional', branches }),
    oldNode('s', 'switch', { branches, outputPorts: 2 }),
    oldNode('m', 'mcp', stale),
    oldNode('k', 'skill', { name: 'tdd', scope: 'personal' }),
    oldNode('a', 'subAgent', { name: 'My agent', description: 'd', prompt: 'p' }),
    oldNode('f', 'subAgentFlow', { subAgentFlowId: 'w', label: 'F' }),
  ],
  {
    subAgentFlows: [oldFile('start>x x>end')],
    slashCommandOptions: { hooks: { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] } },
  },
);
const current = readWorkflow(JSON.stringify(older)).workflow;

function attempt(source) {
  try {
    return readWorkflow(source);
  } catch (error) {
    if (error instanceof UserError && error.kind === 'invalid') return undefined;
    throw error;
  }
}

/** Reads, or is refused in words. What it read can be validated, and reading that again changes nothing. */
function readOrRefuse(source) {
  const result = attempt(source);
  if (!result) return undefined;
  validateWorkflow(result.workflow);
  const saved = serializeWorkflow(result.workflow);
  const again = readWorkflow(saved);
  expect([serializeWorkflow(again.workflow), again.repairs]).toEqual([saved, []]);
  expect(JSON.stringify(readWorkflow(source))).toBe(JSON.stringify(result));
  return result;
}

test('save then load is the identity', () => {
  const node = fc.tuple(
    fc.constantFrom(...KIND_NAMES.filter((kind) => kind !== 'start')),
    fc.string({ unit: 'binary' }),
    fc.integer(),
    fc.jsonValue(),
  );
  const wire = fc.tuple(fc.nat(), fc.nat(), fc.nat());
  const property = fc.property(fc.array(node), fc.array(wire), (nodes, wires) => {
    let workflow = addNodes(
      workflowOf('start>end'),
      nodes.map(([kind, text, x, unknown]) => ({
        ...mapNodeText(createNode(kind, { x: x / 7, y: 0 }), () => text),
        unknown,
      })),
    );
    for (const [source, port, target] of wires) {
      const [from, to] = [source, target].map((index) => workflow.nodes[index % workflow.nodes.length]);
      const ends = { from: from.id, fromPort: portsOf(from)[port % portsOf(from).length]?.id, to: to.id };
      if (!wireRefusal(workflow, ends)) workflow = connect(workflow, ends);
    }
    const saved = serializeWorkflow(workflow);
    const loaded = readWorkflow(Buffer.from(saved));
    expect([serializeWorkflow(loaded.workflow), loaded.repairs]).toEqual([saved, []]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 200 });
});

test('mutated bytes are read or refused, never a crash', () => {
  const inserted = fc.oneof(
    fc.uint8Array({ maxLength: 3 }),
    fc.constantFrom(...'{}[]",:\\/*0\n').map(Buffer.from),
    fc.constantFrom('//', '/*', '```').map(Buffer.from),
  );
  const edit = fc.tuple(fc.nat(), fc.nat({ max: 12 }), inserted);
  const property = fc.property(
    fc.constantFrom(older, current),
    fc.array(edit, { minLength: 1, maxLength: 3 }),
    (document, edits) => {
      let bytes = Buffer.from(JSON.stringify(document, null, 1));
      for (const [place, removed, added] of edits) {
        const at = place % bytes.length;
        bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
      }
      readOrRefuse(bytes);
    },
  );
  fc.assert(property, SEEDED);
});

function slotsOf(value) {
  if (!value || typeof value !== 'object') return [];
  return Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]);
}

function mutated(document, edits) {
  const copy = structuredClone(document);
  const slots = slotsOf(copy);
  for (const [place, value] of edits) {
    const [owner, key] = slots[place % slots.length];
    owner[key] = value;
  }
  return copy;
}

const oddValue = fc.oneof(
  fc.constantFrom(
    undefined,
    null,
    '',
    'q',
    'end',
    'branch',
    'branch-1',
    'branch-9',
    'output',
    'constructor',
    '__proto__',
    0,
    true,
    [],
    {},
    [null],
    { toString: 1 },
  ),
  fc.constantFrom(...KIND_NAMES),
  fc.jsonValue({ maxDepth: 2 }),
);
const valueEdits = fc.array(fc.tuple(fc.nat(), oddValue), { minLength: 1, maxLength: 8 });

test('an older file opens whatever its fields hold', () => {
  const property = fc.property(valueEdits, (edits) => {
    const document = mutated(older, edits);
    fc.pre(Array.isArray(document.nodes) && Array.isArray(document.connections));
    expect(readOrRefuse(JSON.stringify(document)) ?? readWorkflow(JSON.stringify(document))).toBeDefined();
  });
  fc.assert(property, SEEDED);
});

test('a current file with odd values is read or refused, never a crash', () => {
  fc.assert(
    fc.property(valueEdits, (edits) => void readOrRefuse(JSON.stringify(mutated(current, edits)))),
    SEEDED,
  );
});

test('whichever field of an older file holds a text, the text survives', () => {
  const lost = slotsOf(older).flatMap(([, key], place) =>
    ['kept text', { inside: 'kept text' }].flatMap((value) => {
      const result = attempt(JSON.stringify(mutated(older, [[place, value]])));
      return result && !textsIn(result.workflow).has('kept text') ? [key] : [];
    }),
  );
  expect(lost).toEqual([]);
});
