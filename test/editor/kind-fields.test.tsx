// @vitest-environment jsdom
// Changes each field of each kind's schema, and checks which of the form, the export and the run plan change with it.
import { cleanup, render } from '@testing-library/react';
import { expect, test } from 'vitest';
import { setBackend } from '../../src/editor/backend/backend.ts';
import { DirectFields } from '../../src/editor/kinds/forms/DirectFields.tsx';
import { StepForm } from '../../src/editor/kinds/StepForm.tsx';
import { useDocument } from '../../src/editor/store/document.ts';
import { McpWizard } from '../../src/editor/wizard/McpWizard.tsx';
import StepSummary from '../../src/editor/wizard/StepSummary.tsx';
import { exportWorkflow } from '../../src/export/index.ts';
import { KIND_NAMES, KINDS } from '../../src/workflow/kinds/index.ts';
import { portsOf } from '../../src/workflow/node.ts';
import { step, workflowOf } from '../support/workflows.ts';

/** A field must reach the form, the export and the plan, unless it is listed here under the parts that it does reach. */
const REACHES_ONLY = {
  prompt: { 'form export': 'prompt', 'not tried': 'variables' },
  mcp: {
    'form export': 'toolDescription naturalLanguageParamConfig preApprovedTools',
    'form plan': 'timeoutSeconds',
    export: 'validationStatus',
    // These hold what the wizard read from a server. test/export/mcp.test.ts covers them.
    'not tried':
      'parameters inputSchema annotations fullNaturalLanguageConfig preservedDetailedConfig preservedNaturalLanguageParamConfig preservedFullNaturalLanguageConfig staleTools reviewedDescriptions sample',
  },
  shell: { 'form export': 'description' },
  subAgent: {
    'form export': 'description agentDefinition prompt model tools color memory builtInType commandFilePath pluginName',
    export: 'agentName',
    none: 'commandScope agentType',
  },
  skill: {
    'form export': 'executionPrompt',
    'export plan': 'pluginName',
    form: 'description',
    none: 'skillPath scope source allowedTools validationStatus',
  },
  subAgentFlow: { 'form export': 'subAgentFlowId description model tools color memory' },
  workflow: { 'not tried': 'resolved' },
  codex: { 'form export': 'promptMode prompt model reasoningEffort sandbox skipGitRepoCheck' },
  ifElse: { 'form export': 'evaluationTarget branches.condition', plan: 'branches.id', none: 'branches.isDefault' },
  switch: { 'form export': 'evaluationTarget branches.condition', plan: 'branches.id', export: 'branches.isDefault' },
  forEach: { 'form export': 'items' },
  askUserQuestion: { 'form export': 'options.description', plan: 'options.id' },
  branchSession: { 'form export': 'workDescription' },
  note: { form: 'text' },
};

const TOOL = { serverId: 'everything', toolName: 'echo', validationStatus: 'valid' };
const OPTIONS = ['a', 'b'].map((id) => ({ id, label: id, description: `Option ${id}` }));
const BRANCHES = ['a', 'b'].map((id) => ({ id, label: id, condition: `It is ${id}` }));

/** Valid data for each kind. Some fields matter only beside others, so a kind may have several samples. */
const SAMPLES = {
  subAgent: [
    { description: 'Reviews', prompt: 'Review.', agentDefinition: 'You review.' },
    { description: 'Reviews', prompt: 'Review.', commandFilePath: '.claude/agents/reviewer.md' },
  ],
  subAgentFlow: [{ subAgentFlowId: 'one' }],
  workflow: [{ workflow: 'one' }],
  skill: [{ name: 'review' }],
  codex: [{ prompt: 'Review.' }],
  shell: [{ command: 'npm test' }, { command: 'npm test', required: true }],
  mcp: [
    { ...TOOL, mode: 'detailed', parameterValues: {} },
    { ...TOOL, mode: 'detailed', parameterValues: {}, direct: true },
    {
      ...TOOL,
      mode: 'naturalLanguageParam',
      naturalLanguageParamConfig: { description: 'Greet the user by name, and wish them well.', timestamp: '' },
    },
    {
      serverId: 'everything',
      validationStatus: 'valid',
      mode: 'fullNaturalLanguage',
      fullNaturalLanguageConfig: {
        taskDescription: 'Greet the user by name, and wish them well.',
        availableTools: [{ name: 'echo' }],
        timestamp: '',
      },
    },
  ],
  ifElse: [{ branches: BRANCHES }],
  switch: [{ branches: BRANCHES }, { branches: [BRANCHES[0], { ...BRANCHES[1], isDefault: true }] }],
  askUserQuestion: [{ questionText: 'Which?', options: OPTIONS }],
  forEach: [{ items: 'the open issues' }],
  end: [{}, { outcome: 'failure', message: 'No.' }],
};

/** Values for the fields whose schema does not say what is valid. */
const VALUES = {
  env: [{ NAME: 'one' }],
  inputs: [{ topic: 'one' }],
  rule: [{ value: '{{inputs.topic}}', is: 'filled' }],
  parameterValues: [{ message: 'one' }],
  naturalLanguageParamConfig: [{ description: 'Say goodbye to the user, and thank them.', timestamp: '' }],
  parameters: [],
  reviewedDescriptions: [],
  preApprovedTools: [['echo']],
  builtInType: ['explore', 'plan'],
  executionMode: ['execute', 'load'],
};

const calledAs = (name) =>
  workflowOf('start>run run>end', [step('run', 'shell', { command: name, env: { TOPIC: '{{inputs.topic?}}' } })], {
    inputs: [{ name: 'topic' }],
  });
const CALLED = { one: calledAs('one'), two: calledAs('two') };

function valuesFor(name, schema) {
  if (VALUES[name]) return VALUES[name];
  if (schema.enum) return schema.enum;
  if (schema.type === 'boolean') return [true, false];
  if (schema.type === 'number' || schema.type === 'integer') return [7, 8];
  return schema.type === 'string' ? ['one', 'two'] : [];
}

/** The fields of an object's schema, down into objects and the first item of lists. A path is a list of keys. */
function fieldsOf(schema, above = []) {
  return Object.entries(schema.properties).flatMap(([name, field]) => {
    const path = [...above, name];
    const hasParts = above.length === 0 && !VALUES[name];
    if (hasParts && field.items?.properties) return fieldsOf(field.items, [...path, 0]);
    return [{ path, values: valuesFor(name, field) }];
  });
}

function withValue(data, [key, ...rest], value) {
  if (rest.length === 0) return { ...data, [key]: value };
  if (Array.isArray(data)) return data.with(key, withValue(data[key], rest, value));
  return data[key] ? { ...data, [key]: withValue(data[key], rest, value) } : data;
}

function wiresAround(node) {
  if (node.type === 'start') return 'it>work work>end';
  if (node.type === 'end') return 'start>work work>it';
  if (KINDS[node.type].role === 'decor') return 'start>work work>end';
  const exits = portsOf(node).map(
    ({ id }, index) => `it.${id}>next${index} next${index}>${id === 'each' ? 'it' : 'end'}`,
  );
  return `start>it ${exits.join(' ')}`;
}

function workflowWith(node) {
  const subFlow = (id) => {
    const { nodes, connections } = workflowOf(`start-${id}>do-${id} do-${id}>end-${id}`);
    return { id, name: id, nodes, connections };
  };
  const rest = { tracking: true, inputs: [{ name: 'topic' }], subAgentFlows: [subFlow('one'), subFlow('two')] };
  // The body of a parallel for-each must be an agent.
  const body = node.type === 'forEach' ? [step('next0', 'subAgent', SAMPLES.subAgent[0])] : [];
  return workflowOf(wiresAround(node), [node, ...body], rest);
}

/** An MCP step has two forms, which both load on demand: its summary in the inspector, and the wizard. */
function McpForms({ node }) {
  return (
    <>
      <StepSummary node={node}>
        <DirectFields node={node} />
      </StepSummary>
      <McpWizard title="Step" value={node.data} variables={() => []} />
    </>
  );
}

function formOf(workflow, node) {
  useDocument.setState({ workflow });
  const { baseElement } = render(node.type === 'mcp' ? <McpForms node={node} /> : <StepForm node={node} />);
  const controls = [...baseElement.querySelectorAll('input, select, textarea')];
  const shown = JSON.stringify([baseElement.textContent, controls.map(({ value, checked }) => [value, checked])]);
  cleanup();
  return shown;
}

/** What each part shows of a step. A workflow with errors has no export and no plan. */
function partsOf(kind, data) {
  const node = step('it', kind, data);
  const workflow = workflowWith(node);
  const { files, validation } = exportWorkflow(workflow, { target: 'claude-skill', called: CALLED });
  const form = formOf(workflow, node);
  if (files.length === 0) return { form, errors: validation };
  const textOf = (ending) => files.flatMap(({ path, text }) => (path.endsWith(ending) ? text : [])).join();
  return { form, export: textOf('.md'), plan: textOf('.json') };
}

function partsReachedBy(kind, { path, values }) {
  if (values.length === 0) return 'not tried';
  const reached = new Set();
  for (const sample of SAMPLES[kind] ?? [{}]) {
    const variants = [sample, ...values.map((value) => withValue(sample, path, value))];
    const outputs = variants.map((data) => partsOf(kind, data));
    expect(outputs[0].errors).toBeUndefined();
    for (const part of ['form', 'export', 'plan']) {
      const texts = new Set(outputs.flatMap((output) => output[part] ?? []));
      if (texts.size > 1) reached.add(part);
    }
  }
  return ['form', 'export', 'plan'].filter((part) => reached.has(part)).join(' ') || 'none';
}

test.each(KIND_NAMES)('each field of %s reaches its form, its export and the plan', (kind) => {
  setBackend({ onChange: () => () => {} });
  const exceptions = {};
  for (const field of fieldsOf(KINDS[kind].schema)) {
    const name = field.path.filter((key) => key !== 0).join('.');
    // The inspector's heading edits the label of every kind.
    if (name === 'label') continue;
    const reached = partsReachedBy(kind, field);
    if (reached !== 'form export plan') exceptions[reached] = `${exceptions[reached] ?? ''} ${name}`.trim();
  }
  expect(exceptions).toEqual(REACHES_ONLY[kind] ?? {});
});
