import { expect, test } from 'vitest';
import { switchMode } from '../../src/workflow/mcp/modes.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { oldFile, oldNode, open } from '../support/older.ts';

const tool = { toolName: 'echo', toolDescription: 'Repeats', parameters: [{ name: 'message', type: 'string' }] };
const parameterValues = { message: 'hi' };
const described = { description: 'Pass the summary on', timestamp: 't1' };
const task = { taskDescription: 'Find out what the server can say', timestamp: 't2', availableTools: [] };

const fileWith = (data, rest) => oldFile('start>m m>end', [oldNode('m', 'mcp', { serverId: 's', ...data })], rest);
const actionOf = (data, rest) => open(fileWith(data, rest)).node('m').data;
const CURRENT = { schemaVersion: '1.5.0' };

test.each([undefined, '1.2.0', '1.3.0'])(
  'a step with no mode opens as detailed (schemaVersion %s)',
  (schemaVersion) => {
    const data = { ...tool, parameterValues };
    expect(actionOf(data, { schemaVersion })).toEqual({ serverId: 's', mode: 'detailed', ...data });
  },
);

test.each(['manualParameterConfig', 'detailed'])('%s is detailed', (mode) => {
  expect(actionOf({ mode, ...tool, parameterValues })).toEqual({
    serverId: 's',
    mode: 'detailed',
    ...tool,
    parameterValues,
  });
});

// The older editor's own migration renamed the mode and not its key, so every pairing occurs.
const pairings = (modes, keys) => modes.flatMap((mode) => keys.map((key) => [mode, key]));

test.each(pairings(['aiParameterConfig', 'naturalLanguageParam'], ['aiParameterConfig', 'naturalLanguageParamConfig']))(
  'mode %s with %s',
  (mode, key) => {
    const expected = { serverId: 's', mode: 'naturalLanguageParam', ...tool, naturalLanguageParamConfig: described };
    expect(actionOf({ mode, ...tool, [key]: described })).toEqual(expected);
  },
);

test.each(pairings(['aiToolSelection', 'fullNaturalLanguage'], ['aiToolSelectionConfig', 'fullNaturalLanguageConfig']))(
  'mode %s with %s',
  (mode, key) => {
    const expected = { serverId: 's', mode: 'fullNaturalLanguage', toolName: '', fullNaturalLanguageConfig: task };
    expect(actionOf({ mode, [key]: task })).toEqual(expected);
  },
);

test.each([
  [undefined, []],
  [['echo'], [{ name: 'echo' }]],
  [
    [{ serverId: 's', name: 'echo', description: null, parameters: [] }],
    [{ serverId: 's', name: 'echo', parameters: [] }],
  ],
])('the tool list %j', (availableTools, expected) => {
  const action = actionOf({ mode: 'aiToolSelection', aiToolSelectionConfig: { ...task, availableTools } });
  expect(action.fullNaturalLanguageConfig.availableTools).toEqual(expected);
});

test.each(['manualParameterConfig', 'aiParameterConfig', 'aiToolSelection'])(
  'in %s, what other modes left behind comes back on switching to them',
  (mode) => {
    const { workflow, node } = open(
      fileWith({ mode, ...tool, parameterValues, aiParameterConfig: described, aiToolSelectionConfig: task }),
    );
    expect(validateWorkflow(workflow).filter(({ severity }) => severity === 'error')).toEqual([]);
    const switched = (next) => switchMode(node('m').data, next, 'now');
    expect(switched('detailed')).toMatchObject({ ...tool, parameterValues });
    expect(switched('naturalLanguageParam')).toMatchObject({ ...tool, naturalLanguageParamConfig: described });
    expect(switched('fullNaturalLanguage')).toMatchObject({ toolName: '', fullNaturalLanguageConfig: task });
  },
);

test.each([{ toolName: 'echo', parameterValues, timestamp: 't' }, { parameterValues }])(
  'the preserved config %j restores with the whole tool',
  (preservedManualParameterConfig) => {
    const action = actionOf({
      mode: 'aiParameterConfig',
      ...tool,
      aiParameterConfig: described,
      preservedManualParameterConfig,
    });
    expect(switchMode(action, 'detailed', 'now')).toMatchObject({ ...tool, parameterValues });
  },
);

test('an unknown mode opens as detailed, and is kept', () => {
  expect(actionOf({ mode: 'auto', ...tool })).toMatchObject({
    mode: 'detailed',
    originalValues: [{ field: 'mode', value: 'auto' }],
  });
});

test('parameters written as a JSON Schema become the input schema', () => {
  const parameters = { type: 'object', properties: { q: { type: 'string' } }, required: ['q'] };
  expect(actionOf({ toolName: 't', parameters })).toMatchObject({
    inputSchema: parameters,
    parameters: [{ name: 'q', type: 'string', required: true }],
  });
});

test.each([
  ['MCP_FULL_NL_TOOL_SET', { mode: 'fullNaturalLanguage', ...tool, fullNaturalLanguageConfig: task }],
  ['MCP_FULL_NL_CONFIG_MISSING', { mode: 'fullNaturalLanguage' }],
  ['MCP_NL_CONFIG_MISSING', { mode: 'naturalLanguageParam', ...tool }],
])('a current draft with %s reaches the validator as it is', (code, data) => {
  const file = fileWith(data, CURRENT);
  const { workflow, repairs } = open(file);
  expect([workflow, repairs]).toEqual([file, []]);
  expect(validateWorkflow(workflow)[0].code).toBe(code);
});

test('a current file whose configs conflict is refused', () => {
  const data = { mode: 'naturalLanguageParam', naturalLanguageParamConfig: described, fullNaturalLanguageConfig: task };
  expect(() => open(fileWith(data, CURRENT))).toThrow(/belongs to another mode/);
});

test('an older mode name alone is enough to move misplaced values in a current file', () => {
  const schema = { type: 'object', properties: { message: { type: 'string' } } };
  const detailed = actionOf({ mode: 'manualParameterConfig', ...tool, parameters: schema }, CURRENT);
  expect(detailed.inputSchema).toEqual(schema);

  const data = { mode: 'aiParameterConfig', ...tool, parameterValues, naturalLanguageParamConfig: described };
  expect(actionOf(data, CURRENT).preservedDetailedConfig).toEqual({ serverId: 's', ...tool, parameterValues });
});
