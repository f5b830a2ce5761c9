import { expect, test } from 'vitest';
import { readWorkflow, validateWorkflow } from '../../../src/index.ts';
import { exportedText, notes, ofType, readAmong } from './support.ts';

const FENCE = '```';
const fenced = (text, language = '') => `${FENCE}${language}\n${text}\n${FENCE}`;
const chart = (...lines) => fenced(['flowchart TD', ...lines.map((line) => `    ${line}`)].join('\n'), 'mermaid');
const PROMPT = `Draft it.\n\n${fenced('# a comment', 'sh')}\n\n## Then\n\n${fenced('done')}\nFor {{who}}.`;

const EXPORT = `---
description: Weekly report
---
${chart(
  'start_1([Start])',
  'subgraph g1["1. Write"]',
  'draft[Draft it.]',
  'ask{AskUserQuestion:<br/>Good #40;enough#41;?}',
  'end',
  'agent_1[proof-reader]',
  'agent_2[Sub-Agent: absent]',
  'pick{Switch:<br/>Conditional Branch}',
  'post[[MCP: send]]',
  'find[[MCP Task: Find it]]',
  'style[[Skill: house:style]]',
  'part[["part"]]',
  'end_1([End])',
  'start_1 --> draft --> ask',
  'ask -->|No| agent_1',
  'ask -- Yes --> pick',
  'agent_1 -->|clean| pick',
  'agent_1 -->|faulty| agent_2',
  'pick -->|default| find',
  'pick -->|Chat| post',
  'post --> style --> part',
  'part & find & agent_2 --> end_1',
  '%% Never on Fridays',
)}

Keep it under a page.

### Prompt Node Details

#### draft(Draft it.)

${fenced(PROMPT)}

**Available variables:**
- \`{{who}}\`: the team

Mind the tone.

## Our own notes

${fenced('make report')}

### AskUserQuestion Node Details

#### ask(Good (enough)?)

**Options:**
- **Yes**: Send it
- **No**: Read it again

#### pick(Multiple Branch (2-N))

**Evaluation Target**: Where it goes

- **Chat**: It is short
- **default**: Other cases

## MCP Tool Nodes

#### post(send)

**Description**: Sends.

**MCP Server**: chat

**Configured Parameters**:

- \`text\` (string): two
lines
- \`pin\` (boolean): true

**Available Parameters**:

- \`text\` (string) (required): What to say
- \`pin\` (boolean) (optional): Whether it stays

#### find(Auto) - AI Tool Selection Mode

<!-- MCP_NODE_METADATA: {"mode":"aiToolSelection","serverId":"wiki","userIntent":"Find the page of this week"} -->

#### style(house:style)

- **Prompt**: skill "house:style" "Say "we""

#### part(Archive)

@Sub-Agent: weekly_archive
`;

const AGENTS = {
  '../agents/proof-reader.md': '---\nname: proof-reader\ndescription: Reads: closely\ntools: Read\n---\nFind typos.',
  '../agents/weekly_archive.md': `---\nmodel: opus\n---\n${chart('s([Start]) --> p[File it] --> e([End])')}\n\n#### p(File it)\n\n${fenced('File it away')}`,
};

const read = readAmong(EXPORT, AGENTS, '.claude/commands/weekly.md');
const { workflow } = read;
const dataOf = (id) => workflow.nodes.find((node) => node.id === id).data;

test('the chart gives the graph', () => {
  const labelOf = ({ from, fromPort }) =>
    (dataOf(from).options ?? dataOf(from).branches)?.find(({ id }) => id === fromPort).label;
  expect(workflow.connections.filter(labelOf).map((wire) => `${wire.from} ${labelOf(wire)} ${wire.to}`)).toEqual([
    'ask No agent_1',
    'ask Yes pick',
    'agent_1-route clean pick',
    'agent_1-route faulty agent_2',
    'pick default find',
    'pick Chat post',
  ]);
  expect(workflow.connections).toHaveLength(14);
  expect(workflow.nodes.filter(({ parentId }) => parentId === 'g1').map(({ id }) => id)).toEqual(['draft', 'ask']);
  expect(validateWorkflow(workflow).filter(({ severity }) => severity === 'error')).toEqual([]);
});

test('the sections give the steps', () => {
  expect(dataOf('draft')).toMatchObject({ prompt: `${PROMPT}\n\nMind the tone.`, variables: { who: 'the team' } });
  expect(dataOf('ask')).toMatchObject({ questionText: 'Good (enough)?', options: [{ description: 'Send it' }, {}] });
  expect(dataOf('pick')).toMatchObject({ evaluationTarget: 'Where it goes', branches: [{}, { isDefault: true }] });
  expect(dataOf('post')).toMatchObject({
    serverId: 'chat',
    toolName: 'send',
    parameterValues: { text: 'two\nlines', pin: true },
    parameters: [{ required: true }, { required: false }],
  });
  expect(dataOf('find')).toMatchObject({
    serverId: 'wiki',
    fullNaturalLanguageConfig: { taskDescription: 'Find the page of this week' },
  });
  expect(dataOf('style')).toMatchObject({ name: 'style', pluginName: 'house', executionPrompt: 'Say "we"' });
});

test('a skill step is named after its skill, and an empty description stays empty', () => {
  const section = '## Skill Nodes\n\n#### skill_1(tidy)\n\n**Description**: |';
  const text = `${chart('start_1([Start]) --> skill_1[[Skill: tidy]] --> end_1([End])')}\n\n${section}`;
  expect(ofType(readAmong(text).workflow, 'skill')).toMatchObject([{ name: 'tidy', data: { description: '' } }]);
});

test('agent files give agents and sub-flows, and a missing one is named', () => {
  expect(dataOf('agent_1')).toMatchObject({
    description: 'Reads: closely',
    tools: 'Read',
    agentDefinition: 'Find typos.',
  });
  expect(dataOf('part')).toMatchObject({ model: 'opus', subAgentFlowId: workflow.subAgentFlows[0].id });
  expect(ofType(workflow.subAgentFlows[0], 'prompt')[0].data.prompt).toBe('File it away');
  expect(notes(read, 'AGENT_FILE_MISSING')).toEqual([expect.stringContaining('.claude/agents/absent.md')]);
  expect(dataOf('agent_2').commandFilePath).toBe('.claude/agents/absent.md');
});

test('text that was added by hand is kept', () => {
  const added = `%% Never on Fridays\n\nKeep it under a page.\n\n## Our own notes\n\n${fenced('make report')}`;
  expect(workflow.instructions).toBe(added);
  expect(exportedText(workflow)).toContain(added);
});

test('a hand-written skill with a chart is not taken for an export', () => {
  const text = `${chart('a([Start]) --> b[Work]')}\n\n## Step 1\nLook.\n## Step 2\nFix.`;
  expect(readAmong(text).workflow.instructions).toContain('flowchart TD');
});

test('an MCP step whose heading and label are translated keeps its server', () => {
  const translated = EXPORT.replace('AI Tool Selection Mode', 'AIツール選択モード').replace('MCP Task:', 'タスク:');
  const { nodes } = readAmong(translated, AGENTS, '.claude/commands/weekly.md').workflow;
  expect(nodes.find(({ id }) => id === 'find')).toMatchObject({ type: 'mcp', data: dataOf('find') });
  expect(dataOf('find').serverId).toBe('wiki');
});

test('a list of nodes that is over the limit is kept as text, not cut short', () => {
  const lineTo = (count) => `start_1 --> ${Array.from({ length: count }, (_, index) => `n${index}`).join(' & ')}`;
  const readWith = (line) => readAmong(`${chart('start_1([Start])', line)}\n\n#### start_1(Start)`).workflow;
  expect(ofType(readWith(lineTo(50)), 'prompt')).toHaveLength(50);

  const overLimit = readWith(lineTo(51));
  expect(overLimit.instructions).toBe(lineTo(51));
  expect(ofType(overLimit, 'prompt')).toEqual([]);
});

test('an export with no side files gets the files that it links to, and a note for a missing one', () => {
  const prompt = fenced('Follow [the rules](rules.txt) and [the style](style.md).');
  const text = `${chart('start_1([Start])', 'a[Go]', 'start_1 --> a')}\n\n#### a(Go)\n\n${prompt}`;
  const read = readWorkflow(text, {
    fileName: '.claude/commands/weekly.md',
    readFile: (path) => (path === 'rules.txt' ? 'Be brief.' : undefined),
  });
  expect(notes(read, 'MARKDOWN_CONVERTED')).toEqual([expect.stringContaining('CC Workflow Studio')]);
  expect(read.workflow.attachments).toMatchObject([{ path: '.claude/commands/rules.txt' }]);
  expect(notes(read, 'FILE_MISSING')).toEqual([expect.stringContaining('style.md')]);
});
