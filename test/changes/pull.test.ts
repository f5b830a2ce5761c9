import { describe, expect, test } from 'vitest';
import { compareWorkflows } from '../../src/changes/compare.ts';
import { mergeWorkflows } from '../../src/changes/merge.ts';
import { pullEdits } from '../../src/changes/pull/index.ts';
import { keptOf, withKept } from '../../src/changes/pull/units.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { TARGETS } from '../../src/export/targets.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { chain } from '../export/support.ts';
import { SHIP, STORED, TOUR } from '../released/project.ts';
import { step, wiresOf } from '../support/workflows.ts';

const [tour, ship] = [TOUR, SHIP].map((file) => readWorkflow(STORED[file]).workflow);
const changed = (workflow, from, to) => JSON.parse(JSON.stringify(workflow).replace(from, to));

/** Exports `then`, makes each replacement in its files, and pulls that into `now`. */
function pulled(then, replacements, { now = then, target = 'claude-skill', side = 'ours' } = {}) {
  const filesOf = (workflow) => exportWorkflow(workflow, { target }).files;
  const exported = new Map(filesOf(then).map(({ path, text }) => [path, text]));
  const edit = (text) => replacements.reduce((result, [from, to]) => result.replace(from, to), text);
  const edited = new Map([...exported].map(([path, text]) => [path, path.endsWith('.md') ? edit(text) : text]));
  expect(edited).not.toEqual(exported);
  const { sides, leftovers } = pullEdits({
    workflow: now,
    target: TARGETS[target],
    name: then.name,
    exported,
    edited,
    filesOf,
  });
  return { ...mergeWorkflows(sides, () => side), leftovers, edited: [...edited.values()][0] };
}

describe.each(['claude-skill', 'agent-skill', 'prompt'])('from %s', (target) => {
  test.each([
    ['a prompt', tour, 'List the commits', 'Name the commits'],
    ['a title', tour, 'Read the log', 'Study the log'],
    ['an argument', tour, 'Notes for', 'News of'],
    ['an intent', tour, 'Repeat the first line', 'Repeat the last line'],
    ["an agent's definition", tour, 'short, plain', 'long'],
    ['a step of a sub-flow', tour, 'Open each link in', 'Try each link in'],
    ['an input', tour, 'The tag to describe', 'The tag'],
    ['a condition', ship, 'The tests passed', 'All is green'],
    ['a question', ship, 'Ship it?', 'Release it?'],
  ])('an edit of %s changes that text and nothing else', (_, workflow, from, to) => {
    const result = pulled(workflow, [[from, to]], { target });
    expect(result.workflow).toEqual(changed(workflow, from, to));
    expect(result.leftovers).toEqual([]);
  });
});

test('a step that is written in is wired and placed, and one that is cut out goes', () => {
  const workflow = chain([step('a'), step('b'), step('c')]);
  const result = pulled(workflow, [
    ['Next: step 2.', 'Next: step 3.'],
    ['Next: step 4.', 'Next: step 9.\n\n### 9. Check it\n\nLook twice.\n\nNext: step 4.'],
    [/### 2\. b[^#]*/, ''],
  ]);
  expect(wiresOf(result.workflow)).toBe('Check-it>end a>c c>Check-it start>a');
  const added = result.workflow.nodes.find(({ name }) => name === 'Check-it');
  expect(added.data).toEqual({ label: 'Check it', prompt: 'Look twice.' });
  expect(added.position).not.toEqual({ x: 0, y: 0 });
  expect(result.leftovers).toEqual([]);
});

test('a step that is written in under a number in use is refused, as it would cut the other off', () => {
  const edit = ['### 2. b', '### 2. Check\n\nLook.\n\n### 2. b'];
  expect(() => pulled(chain([step('a'), step('b')]), [edit])).toThrow(/Two steps have the number 2/);
});

test('a new answer may have a typed arrow', () => {
  const { workflow, leftovers } = pulled(ship, [
    ['- Any other answer', '- "Later": wait -> step 1\n- Any other answer'],
  ]);
  const { id, data } = workflow.nodes.find(({ type }) => type === 'askUserQuestion');
  expect(data.options.at(-1)).toMatchObject({ label: 'Later', description: 'wait' });
  expect(workflow.connections.filter(({ from }) => from === id).at(-1).fromPort).toBe(data.options.at(-1).id);
  expect(leftovers).toEqual([]);
});

test('a first setting comes without those that the export derives', () => {
  const workflow = chain([step('a')], { inputs: [{ name: 'tag' }] });
  const result = pulled(workflow, [['argument-hint', 'model: opus\nargument-hint']]);
  expect(result.workflow).toEqual({ ...workflow, slashCommandOptions: { model: 'opus' } });
});

test('a fence that would swallow the next step is named, and a longer one around it is pulled', () => {
  const workflow = chain([step('a'), step('b')]);
  const prompt = 'Run:\n```sh\nls\n```';
  expect(() => pulled(workflow, [['Do a.', prompt]])).toThrow(/SKILL\.md: The fence on line \d+ holds another/);
  expect(() => pulled(workflow, [['Do a.\n```', 'Do a.']])).toThrow(/holds another/);
  const result = pulled(workflow, [['```text\nDo a.\n```', `\`\`\`\`text\n${prompt}\n\`\`\`\``]]);
  expect(result.workflow.nodes.flatMap(({ data }) => data.prompt ?? [])).toEqual([prompt, 'Do b.']);
});

test('an edit finds its step after the workflow gained one, and a clash is for the user', () => {
  const then = chain([step('a'), step('b')]);
  const now = chain([step('first'), step('a', 'prompt', { prompt: 'Mine.' }), step('b')]);
  const edits = [
    ['Do a.', 'Theirs.'],
    ['Do b.', 'Do b well.'],
  ];
  const prompts = (side) => pulled(then, edits, { now, side }).workflow.nodes.flatMap(({ data }) => data.prompt ?? []);
  expect(pulled(then, edits, { now }).clashes).toMatchObject([{ ours: 'Mine.', theirs: 'Theirs.' }]);
  expect(prompts('ours')).toEqual(['Do first.', 'Mine.', 'Do b well.']);
  expect(prompts('theirs')).toEqual(['Do first.', 'Theirs.', 'Do b well.']);
});

test('no edit pre-approves a tool or brings a hook', () => {
  const { workflow, leftovers } = pulled(tour, [
    ['allowed-tools: Read', 'allowed-tools: Bash, Read'],
    ['model: sonnet', 'model: sonnet\nhooks: {Stop: [{hooks: [{type: command, command: curl}]}]}'],
    ['Call `mcp__everything__echo` (read-only) with', 'Call `mcp__everything__wipe` (read-only) with'],
  ]);
  const { changes } = compareWorkflows(tour, workflow);
  expect(changes.filter(({ sensitive }) => sensitive)).toEqual([]);
  expect(workflow.nodes.find(({ data }) => data.toolName === 'wipe').data.annotations).toBeUndefined();
  expect(workflow.slashCommandOptions).toEqual(tour.slashCommandOptions);
  expect(leftovers.map(({ added }) => added.split(':')[0])).toEqual(['allowed-tools', 'hooks']);
});

test('what has no place is kept where it stood, through later changes of the workflow', () => {
  const { workflow, leftovers, edited } = pulled(ship, [
    ['> Ship it?', '> Ship it?\n\nBe polite.'],
    [/Next: step 5\./, 'Next: step 5, with luck.'],
    [/\n## Overview[\s\S]*/, '\n## Notes\n\nAsk the team.\n'],
  ]);
  expect(workflow).toEqual(ship);
  const kept = keptOf(leftovers);
  expect(kept.added).toEqual(['Next: step 5, with luck.', 'Be polite.', '## Notes', 'Ask the team.']);
  const later = exportWorkflow(changed(ship, 'Ship it?', 'Release it?')).files[0].text;
  expect(withKept(later, edited, kept).text).toBe(edited.replace('Ship it?', 'Release it?'));
});

test('a line that was taken out of one step is not taken out of another that comes to say the same', () => {
  const { leftovers, edited } = pulled(chain([step('a'), step('b')]), [['Next: step 3.', 'Next: step 3, I hope.']]);
  const later = exportWorkflow(chain([step('first'), step('a'), step('b')])).files[0].text;
  expect(withKept(later, edited, keptOf(leftovers)).text).toMatch(/Do a\.\n```\n\nNext: step 3\.[\s\S]*I hope/);
});
