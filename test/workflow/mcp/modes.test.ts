import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readWorkflow } from '../../../src/import/index.ts';
import { serializeWorkflow } from '../../../src/workflow/document.ts';
import { emptyAction, MCP_MODES, mapActionText } from '../../../src/workflow/mcp/action.ts';
import { switchMode } from '../../../src/workflow/mcp/modes.ts';
import { patched } from '../../../src/workflow/values.ts';
import { step, workflowOf } from '../../support/workflows.ts';

const toolOn = (serverId, toolName) => ({
  serverId,
  toolName,
  toolDescription: `About ${toolName}`,
  parameters: [{ name: 'q', type: 'string' }],
  inputSchema: { type: 'object', title: toolName },
  annotations: { readOnlyHint: toolName === 'echo' },
});

const FILLED = {
  detailed: { ...toolOn('one', 'echo'), parameterValues: { q: 'value' } },
  naturalLanguageParam: {
    ...toolOn('two', 'add'),
    naturalLanguageParamConfig: { description: 'intent', timestamp: 't1' },
  },
  fullNaturalLanguage: {
    serverId: 'three',
    toolName: '',
    fullNaturalLanguageConfig: { taskDescription: 'task', availableTools: [{ name: 'x' }], timestamp: 't2' },
  },
};

const filled = (mode) => ({ mode, ...FILLED[mode] });
const active = (action) => Object.fromEntries(Object.entries(action).filter(([key]) => !key.startsWith('preserved')));

function saveAndReload(data) {
  const { workflow, repairs } = readWorkflow(serializeWorkflow(workflowOf('', [{ ...step('m', 'mcp'), data }])));
  expect(repairs).toEqual([]);
  return workflow.nodes[0].data;
}

test.each(MCP_MODES.flatMap((from) => MCP_MODES.filter((to) => to !== from).map((to) => [from, to])))(
  '%s comes back from %s, after save and reload',
  (from, to) => {
    const away = saveAndReload({ ...switchMode(filled(from), to, 'now'), ...FILLED[to] });
    expect(active(away)).toEqual(filled(to));
    const back = saveAndReload(switchMode(away, from, 'now'));
    expect(active(back)).toEqual(filled(from));
    expect(active(switchMode(back, to, 'now'))).toEqual(filled(to));
  },
);

test('after any series of switches, each mode holds what it was last given', () => {
  const property = fc.property(fc.array(fc.tuple(fc.constantFrom(...MCP_MODES), fc.boolean())), (visits) => {
    let action = emptyAction();
    const given = new Set();
    for (const [mode, fills] of visits) {
      action = saveAndReload(switchMode(action, mode, 'now'));
      if (given.has(mode)) expect(active(action)).toEqual(filled(mode));
      if (!fills) continue;
      action = patched(action, FILLED[mode]);
      given.add(mode);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 200 });
});

test('a mode entered for the first time starts from the last tool, with nothing filled in', () => {
  const viaFull = switchMode(
    switchMode(filled('detailed'), 'fullNaturalLanguage', 'now'),
    'naturalLanguageParam',
    'now',
  );
  expect(viaFull).toMatchObject({ ...toolOn('one', 'echo'), naturalLanguageParamConfig: { description: '' } });
});

test.each([
  {
    mode: 'naturalLanguageParam',
    serverId: 'one',
    toolName: '',
    naturalLanguageParamConfig: { description: 'no tool yet' },
  },
  {
    ...filled('fullNaturalLanguage'),
    fullNaturalLanguageConfig: { taskDescription: '', availableTools: [{ name: 'x' }] },
  },
])('a half-filled $mode comes back with its server', (draft) => {
  const away = { ...switchMode(draft, 'detailed', 'now'), serverId: 'other' };
  expect(active(switchMode(away, draft.mode, 'now'))).toEqual(draft);
});

test("the author's text is visited, in preserved modes only when asked, and the server's never", () => {
  const action = { ...switchMode(filled('detailed'), 'naturalLanguageParam', 'now'), ...FILLED.naturalLanguageParam };
  const visited = (preserved) => {
    const texts = [];
    mapActionText(action, (text) => (texts.push(text) ? text : ''), preserved);
    return texts;
  };
  expect([visited(false), visited(true)]).toEqual([['intent'], ['intent', 'value']]);
});

test.each(MCP_MODES.flatMap((from) => MCP_MODES.filter((to) => to !== from).map((to) => [from, to])))(
  'a pre-approval in %s does not hold in %s, and comes back',
  (from, to) => {
    const approved = { ...filled(from), preApprovedTools: ['x'] };
    const away = saveAndReload(switchMode(approved, to, 'now'));
    expect(away.preApprovedTools).toBeUndefined();
    expect(active(switchMode(away, from, 'now'))).toEqual(approved);
  },
);
