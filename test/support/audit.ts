// biome-ignore-all lint/suspicious/noTemplateCurlyInString: a prompt quotes a CI file
import { step, workflowOf } from './workflows.ts';

export const command = (name, data = {}, envelope = {}) =>
  step(name, 'shell', { command: `make ${name}`, ...data }, envelope);
export const forEach = (name, data = {}, envelope = {}) =>
  step(name, 'forEach', { items: 'The changed files', ...data }, envelope);

/** An if/else whose ports are `yes` and `no`, and whose first branch has a rule. */
export const ruled = (name, rule) =>
  step(name, 'ifElse', {
    branches: [
      { id: 'yes', label: 'Yes', rule },
      { id: 'no', label: 'No', condition: '' },
    ],
  });

/** The workflow with more fields on its wire `from>to`. */
export function withWire(workflow, wire, fields) {
  const connections = workflow.connections.map((one) =>
    `${one.from}>${one.to}` === wire ? { ...one, ...fields } : one,
  );
  return { ...workflow, connections };
}

export const AUDIT_FILES = {
  style: { text: '# Style\n\nShort names.\n', executable: false },
  check: { text: '#!/bin/sh\nexit 0\n', executable: true },
};

/** Uses every part of format 1.4.0. */
export function audit({ required = false } = {}) {
  const outputs = [
    { name: 'files', type: 'list', description: 'The changed files' },
    { name: 'risk', type: 'string', choices: ['low', 'high'] },
  ];
  const nodes = [
    step('plan', 'prompt', { prompt: 'List what changed since {{inputs.base}}.' }, { outputs, onFailure: true }),
    ruled('risky', { value: '{{steps.plan.risk}}', is: 'equals', to: 'high' }),
    forEach('reviews', { items: '{{steps.plan.files}}', parallel: true, maxItems: 20 }),
    step('review', 'subAgentFlow', { subAgentFlowId: 'one-file' }),
    forEach('findings', { items: 'Each finding in {{steps.reviews?}}' }, { onFailure: true }),
    step('mend', 'subAgent', { prompt: 'Mend finding {{steps.findings.index}}: {{steps.findings.item}}' }),
    command('tests', {
      command: `"$CHECK" --since "$BASE" | awk '{print $1}'`,
      env: { CHECK: '{{files.check}}', BASE: '{{inputs.base}}' },
      cwd: 'app',
      timeoutSeconds: 900,
      required,
    }),
    step('fix', 'subAgent', { agentDefinition: 'You fix tests.', prompt: 'Fix this: {{steps.tests.stderr}}' }),
    step('notes', 'prompt', {
      prompt: 'Write notes for ${{steps.build.outputs.tag}}. Open with Hello {{literal:first_name}}.',
    }),
    step('explain'),
  ];
  const oneFile = workflowOf('start>lint lint>read read>end', [
    command('lint', { command: 'npx @biomejs/biome lint "$FILE"', env: { FILE: '{{steps.reviews.item}}' } }),
    step('read', 'prompt', { prompt: 'Review {{steps.reviews.item}}, given {{steps.lint}}.' }),
  ]);
  const wires = `start>plan plan>risky plan.failure>explain risky.yes>reviews risky.no>findings reviews.each>review
    review>reviews reviews.done>findings findings.each>mend mend>findings findings.done>tests findings.failure>explain
    tests>notes tests.failure>fix fix>tests fix>explain notes>end explain>end`;
  const workflow = workflowOf(wires, nodes, {
    name: required ? 'audit-tracked' : 'audit',
    inputs: [{ name: 'base', default: 'main' }],
    instructions: 'Keep to {{files.style}}.',
    attachments: [
      { name: 'style', path: 'docs/style.md' },
      { name: 'check', path: 'tools/check.sh', as: 'scripts/check.sh' },
    ],
    slashCommandOptions: { frontmatter: { license: 'MIT', when_to_use: 'Before a release' } },
    subAgentFlows: [{ id: 'one-file', name: 'one-file', nodes: oneFile.nodes, connections: oneFile.connections }],
  });
  return withWire(withWire(workflow, 'fix>tests', { maxIterations: 3 }), 'fix>explain', { whenExhausted: true });
}
