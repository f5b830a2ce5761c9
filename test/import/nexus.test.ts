import { describe, expect, it } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { readYaml } from '../../src/import/yaml.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';

const FIRST_DIALECT = `name: Ship a change
version: 1.0
triggers:
  keywords: [ship, "nodes"]
phases:
  - id: execute
    name: Make it
    description: Write the code
    plugin: tools
    hook: coder
    required: true
    phases: [first draft, second draft]
    pass_context_to: [validate]
  - id: validate
    name: Check it
    depends_on: [execute]
    when: tests_exist
    retry_on_fail: true
    max_retries: 2
    mcp_hooks:
      - plugin: mcp-supabase
        hook: security-audit
        mcp_tools: [mcp__db__get_advisors]
        inputs:
          project_id: \${PROJECT}
          type: security
        outputs: [issues]
        required: true
        reason: House rule
        failure_mode: fail_workflow
        failure_criteria: issues.length > 0
        priority: 3
      - plugin: mcp-browser
        hook: look
        mcp_tools: [open, open, shoot]
        required: false
notes: Ask before Friday.
`;

const SECOND_DIALECT = `name: move
phases:
  - id: apply
    dependencies: [back up]
    hooks:
      - {plugin: db, hook: apply, required: true, dry: false}
      - {plugin: db, hook: types, required: false}
    on_failure: abort
    checklist: |
      ☐ Run it
      ☐ Read the log
  - id: back up
    hooks: []
    optional: true
  - id: end
    dependencies: [nothing]
`;

const stepsOf = ({ nodes }) => nodes.filter(({ type }) => type === 'prompt');
const codesOf = ({ repairs }) => repairs.map(({ code }) => code);

describe('the first dialect', () => {
  const { workflow, migrated } = readWorkflow(FIRST_DIALECT);

  it('becomes a chain of steps that have their phases and instructions', () => {
    expect(migrated).toBe(true);
    expect(validateWorkflow(workflow)).toEqual([]);
    expect(workflow.connections.map(({ from, to }) => `${from}>${to}`)).toEqual([
      'start>execute',
      'execute>validate',
      'validate>end',
    ]);
    const [execute, validate] = stepsOf(workflow);
    expect(execute).toMatchObject({ phase: 'execute', data: { label: 'Make it' } });
    expect(execute.data.prompt.split('\n\n')).toEqual([
      'The task: {{inputs.task}}',
      'Write the code',
      'Use "coder" of the plugin tools.',
      'Phases:',
      '- first draft\n- second draft',
      'If this fails, stop the workflow and say why.',
    ]);
    expect(validate.data.prompt).toMatch(/only if .*tests_exist.*try again \(retries: at most 2\)/s);
  });

  it('keeps what it has no use for', () => {
    expect(workflow).toMatchObject({ version: '1.0', nexus: { triggers: { keywords: ['ship', 'nodes'] } } });
    expect(stepsOf(workflow)[0].nexus).toEqual({ pass_context_to: ['validate'] });
    expect(workflow.nodes.at(-1)).toMatchObject({ type: 'note', data: { text: 'Notes: Ask before Friday.' } });
    expect(workflow.mcpHooks[0].nexus).toEqual({ priority: 3 });
  });

  it('turns mcp_hooks into hooks, and the required ones into required checks', () => {
    expect(workflow.mcpHooks).toMatchObject([
      {
        when: { event: 'afterStep', nodeId: 'validate' },
        action: { serverId: 'db', toolName: 'get_advisors' },
        required: true,
        inputs: [`project_id: \${PROJECT}`, 'type: security'],
        outputs: ['issues'],
        failureCriteria: 'issues.length > 0',
      },
      { action: { serverId: 'browser', mode: 'fullNaturalLanguage' }, tools: ['open', 'shoot'], required: false },
    ]);
    expect(workflow.requiredChecks).toEqual([
      { plugin: 'mcp-supabase', hook: 'security-audit', phase: 'validate', reason: 'House rule' },
    ]);
  });

  it('needs nothing more once it is saved', () => {
    const text = serializeWorkflow(workflow);
    const again = readWorkflow(text);
    expect([again.repairs, serializeWorkflow(again.workflow)]).toEqual([[], text]);
  });

  it.each([
    ['UTF-16 and CRLF', Buffer.from(`\ufeff${FIRST_DIALECT.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['a leading comment', `/** About: this */\n${FIRST_DIALECT}`],
    ['a markdown fence', `\`\`\`yaml\n${FIRST_DIALECT}\`\`\``],
    ['every line indented', FIRST_DIALECT.replace(/^/gm, '  ')],
    ['enhanced_phases', FIRST_DIALECT.replace(/^phases/m, 'enhanced_phases')],
    ['JSON', JSON.stringify(readYaml(FIRST_DIALECT))],
  ])('reads the same with %s', (_, saved) => {
    expect(readWorkflow(saved).workflow).toEqual(workflow);
  });
});

it('reads the second dialect, with each phase after what it depends on', () => {
  const read = readWorkflow(SECOND_DIALECT);
  const steps = stepsOf(read.workflow);
  expect(steps.map(({ name, phase }) => `${name}/${phase}`)).toEqual(['back-up/back up', 'apply/apply', 'end-2/end']);
  expect(steps[0].data.prompt).toContain('If this fails, say so and continue.');
  expect(steps[1].data.prompt).toContain(
    'Use "apply" of the plugin db (dry: false).\nUse "types" of the plugin db. This is optional.\n\nChecklist:\n\n☐ Run it\n☐ Read the log',
  );
  expect(codesOf(read)).toEqual(['NEXUS_CONVERTED', 'DEPENDENCY_MISSING', 'PHASE_MOVED', 'POSITIONS_ADDED']);
  expect(validateWorkflow(read.workflow)).toEqual([]);
});

it('names a workflow that has no name after its file', () => {
  expect(readWorkflow('phases: [{id: a}]', { fileName: 'flows/quick.yml' }).workflow.name).toBe('quick');
});

it.each([
  ['phases: []', /lists no phases/],
  ['phases:\n  - description: x', /phases\[0\]\.id is missing/],
  ['phases:\n  - id: a\n  - id: a', /phases\[1\]\.id repeats "a"/],
  ['phases:\n  - id: a\n    description: first: this', /line 3, column 18.*in quotes/],
  ['phases:\n  - {id: a, depends_on: b}\n  - {id: b, depends_on: a}', /cycle: a → b → a/],
  ['phases:\n  - id: a\n    mcp_hooks: [{plugin: x}]', /phases\[0\]\.mcp_hooks\[0\]\.hook is missing/],
  [`phases:\n${'  - id: a\n'.repeat(10_000)}`, /over the limit of 10,000/],
])('refuses a broken workflow with the cause (%#)', (text, message) => {
  expect(() => readWorkflow(text)).toThrow(message);
});
