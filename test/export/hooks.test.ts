import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { exportWorkflow } from '../../src/export/index.ts';
import { toolExpression } from '../../src/workflow/tool-patterns.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { after, agentHook, before, END, echoHook, hooked, START } from '../runs/support.ts';
import { command } from '../support/audit.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';

const frontmatterOf = ({ files }) => parse(files[0].text.split('---\n')[1]);
const codesOf = (problems) => problems.map(({ code }) => code);

it('needs nothing installed without tracking or an enabled hook', () => {
  const { files } = exportWorkflow(
    workflowOf('start>a a>end', [], { mcpHooks: [echoHook('off', START, 'x', { enabled: false })] }),
  );
  expect(files).toHaveLength(1);
  expect(files[0].text).not.toMatch(/runsheet/i);
});

it.each(['claude-skill', 'claude-command'])(
  'a tracked %s calls runsheet on events, and pre-approves only reports',
  (target) => {
    const hooks = [
      echoHook('log', { event: 'beforeTool', tool: 'Edit' }, '{{steps.a}}', { timeoutSeconds: 900 }),
      agentHook('sum', END),
    ];
    const result = exportWorkflow(hooked(hooks, 'start>a a>if if.yes>end if.no>a', [decision('if')]), { target });
    const { hooks: events, 'allowed-tools': allowed } = frontmatterOf(result);
    expect(allowed).toBe('Bash(runsheet step:*), PowerShell(runsheet step:*)');
    expect(events.Stop).toMatchObject([
      { hooks: [{ type: 'command', command: 'runsheet hook Stop --protocol 1 --workflow sample --json' }] },
    ]);
    expect(events.PreToolUse[0].hooks[0].timeout).toBeGreaterThan(900);
    const matched = (event) =>
      ['Edit', 'NotebookEdit', 'mcp__everything__get-sum'].filter((tool) =>
        new RegExp(events[event][0].matcher).test(tool),
      );
    expect([matched('PreToolUse'), matched('PostToolUse')]).toEqual([['Edit'], ['mcp__everything__get-sum']]);
    expect(result.files[0].text).toMatch(
      /\nrunsheet step sample\.\$\{CLAUDE_SESSION_ID\} start\n.*ends: sum \(required\).*then report `a --output 'RESULT'` with its branch.*\(`--branch no`\) → back to `a`/s,
    );
  },
);

it('lets a teammate without Runsheet choose to continue, and lets the agent repeat only a check', () => {
  const nodes = [command('check', { required: true }), command('deploy', { required: true, recheck: false })];
  const { text } = exportWorkflow(workflowOf('start>check check>deploy deploy>a a>end', nodes)).files[0];
  expect(text).toMatch(/not found, ask whether to continue without enforcement.*steps yourself/);
  expect(text).toMatch(/### check\n\n.*You may too, to diagnose.*\n[^#]*### deploy\n\n.*Do not run it yourself/);
  expect(text).toContain('Report `a` before your final answer.');
  expect(text).toContain('report your current step, as in `a --wait`.');
});

it('keeps reports out of sub-agents only if the workflow has one', () => {
  const textWith = (node) =>
    exportWorkflow(workflowOf('start>a a>check check>end', [node, command('check', { required: true })])).files[0].text;
  expect(textWith(step('a', 'prompt', { prompt: 'Look.' }))).toContain('Run each report alone and wait');
  expect(textWith(step('a', 'subAgent', { description: 'Looks', prompt: 'Look.' }))).toContain(
    'Run each report alone, not in a sub-agent, and wait',
  );
});

it('offers --output-file only where a step shows an --output that may be long', () => {
  const use = command('use', { required: true, env: { TEXT: '{{steps.a}}' } });
  const textWith = (node) => exportWorkflow(workflowOf('start>a a>use use>end', [node, use])).files[0].text;
  expect(textWith(step('a', 'prompt', { prompt: 'Look.' }))).toContain('--output-file');
  expect(textWith(step('a', 'askUserQuestion', { questionText: 'Which?', multiSelect: true }))).not.toContain(
    '--output',
  );
});

it('says once how to set the environment of a command that Runsheet runs', () => {
  const nodes = ['one', 'two'].map((name) => command(name, { required: true, env: { MODE: 'test' } }));
  const { text } = exportWorkflow(workflowOf('start>one one>two two>end', nodes)).files[0];
  expect(text.match(/export NAME/g)).toHaveLength(1);
  expect(text).toMatch(/write `'` as.*Only if you run a command yourself.*Never put a value into the command/s);
  expect(text.match(/"MODE": "test"/g)).toHaveLength(2);
});

it('puts only plain words into what the agent types', () => {
  const branches = ['$(id)', 'b c'].map((id) => ({ id, label: id, condition: 'It holds' }));
  const workflow = hooked([agentHook('a;b', END)], 'start>-x -x>end', [step('-x', 'ifElse', { branches })]);
  workflow.connections[1].fromPort = '$(id)';
  const plan = JSON.parse(exportWorkflow(workflow).files.find(({ path }) => path.endsWith('runsheet-plan.json')).text);
  expect([plan.steps[1], ...plan.steps[1].exits, plan.hooks[0]].map(({ word }) => word)).toEqual([
    '1',
    'id',
    'b c',
    '1',
  ]);
});

it("keeps the author's trusted shell hooks, and leaves out a fork, which hooks do not reach", () => {
  const own = { hooks: [{ type: 'command', command: 'echo bye' }] };
  const workflow = hooked([], undefined, [], { slashCommandOptions: { context: 'fork', hooks: { Stop: [own] } } });
  const result = exportWorkflow(workflow, { trustShellHooks: true });
  expect(frontmatterOf(result).hooks.Stop).toEqual([own, expect.anything()]);
  expect(frontmatterOf(result).context).toBeUndefined();
  expect(result.problems).toMatchObject([{ message: expect.stringContaining('forked context') }]);
});

it('an Agent Skill is tracked, has nothing of Claude Code, and keeps its hooks as instructions too', () => {
  const ask = step('ask', 'askUserQuestion', { questionText: 'Which?', multiSelect: true });
  const workflow = hooked([echoHook('log', before('a'))], 'start>ask ask>a a>end', [ask]);
  const { files, problems } = exportWorkflow(workflow, { target: 'agent-skill' });
  const texts = Object.fromEntries(files.map(({ path, text }) => [path.replace('.agents/skills/sample/', ''), text]));
  expect(problems).toEqual([]);
  expect(texts['SKILL.md']).toMatch(/runsheet step sample start\n.*runsheet-hooks\.md.*Report `ask`/s);
  expect(texts['runsheet-hooks.md']).toMatch(/Before step a\. Optional\..*"message": "log"/s);
  expect(JSON.parse(texts['runsheet-plan.json']).name).toBe('sample');
  expect(JSON.stringify(texts)).not.toMatch(/claude/i);
});

it('a prompt gets hooks as instructions, with a warning', () => {
  const hooks = [echoHook('log', before('a')), agentHook('sum', after('a'), { failureCriteria: 'sum is 4' })];
  const { files, problems } = exportWorkflow(hooked(hooks), { target: 'prompt' });
  expect(codesOf(problems)).toEqual(['EXPORT_HOOKS_NOT_ENFORCED']);
  expect(files).toHaveLength(1);
  expect(files[0].text).toMatch(
    /H1\. log\n\nBefore step a\. Optional\..*"message": "log".*After step a\. Required\..*It fails if: sum is 4.*First run hook H1\..*Do a\..*Then run hook H2\./s,
  );
  expect(files[0].text).not.toContain('runsheet');
});

it.each([
  ['Edit|Write', ['Edit', 'Write']],
  ['Edit, Write', ['Edit', 'Write']],
  ['*Edit', ['Edit', 'NotebookEdit']],
  ['^(Edit|Write)$', ['Edit', 'Write']],
  ...['mcp__db', 'mcp__db__*', 'mcp__db__.*', 'mcp__*__\\w*'].map((pattern) => [pattern, ['mcp__db__query']]),
])('the tool pattern %s matches whole names', (pattern, expected) => {
  const tools = ['Edit', 'NotebookEdit', 'Write', 'mcp__db__query'];
  expect(tools.filter((tool) => new RegExp(toolExpression(pattern)).test(tool))).toEqual(expected);
});

it('reports a broken pattern, a repeated id, and one that never matches', () => {
  const onTool = (tool) => echoHook('same', { event: 'afterTool', tool });
  const workflow = hooked([onTool('Edit(src/**)'), onTool('(Edit')]);
  expect(codesOf(validateWorkflow(workflow))).toEqual([
    'HOOK_ID_DUPLICATE',
    'HOOK_PATTERN_INVALID',
    'HOOK_PATTERN_NEVER_MATCHES',
  ]);
});

it.each([
  [after('a'), '{{steps.a}}', []],
  [END, '{{steps.if}}', []],
  [before('a'), '{{steps.a}}', ['VARIABLE_NOT_RUN']],
  [END, '{{steps.a}}', ['VARIABLE_NOT_RUN']],
  [END, '{{git.branch}', ['VARIABLE_SYNTAX']],
  [END, '{{step.name}}', ['HOOK_VARIABLE_UNAVAILABLE']],
])('checks that on %j a hook has %s', (when, text, codes) => {
  const workflow = hooked([echoHook('log', when, text)], 'start>if if.yes>a if.no>end a>end', [decision('if')]);
  expect(codesOf(validateWorkflow(workflow))).toEqual(codes);
});

it('explains the values of a direct call only where the agent has to make it', () => {
  const call = { serverId: 'files', mode: 'detailed', toolName: 'read', direct: true };
  const read = step('read', 'mcp', { ...call, parameterValues: { head: '{{inputs.lines:number}}' } });
  const workflow = workflowOf('start>read read>end', [read], { inputs: [{ name: 'lines' }] });
  const textFor = (target) => exportWorkflow(workflow, { target }).files[0].text;
  expect(textFor('prompt')).toMatch(/give its value.*takes the type.*`head` as a number/s);
  expect(textFor('claude-skill')).not.toMatch(/give its value|takes the type|`head` as/);
});
