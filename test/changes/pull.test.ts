import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { applyPull } from '../../src/changes/pull/apply.ts';
import { hunksOf } from '../../src/changes/pull/diff.ts';
import { findEdits } from '../../src/changes/pull/index.ts';
import { exportWorkflow } from '../../src/export/index.ts';
import { readWorkflow } from '../../src/import/index.ts';
import { chain } from '../export/support.ts';
import { SHIP, STORED, TOUR } from '../released/project.ts';
import { step } from '../support/workflows.ts';

const [tour, ship] = [TOUR, SHIP].map((file) => readWorkflow(STORED[file]).workflow);
const changed = (workflow, from, to) => JSON.parse(JSON.stringify(workflow).replace(from, to));
const promptsOf = ({ nodes }) => nodes.flatMap(({ data }) => data.prompt ?? []);
const prompt = (name, text, label?) => step(name, 'prompt', { prompt: text, ...(label && { label }) });
const ABC = chain([step('a'), step('b'), step('c')]);

/** Exports `then`, changes its markdown with `edit`, and pulls that into `now`. */
function pulled(then, edit, { now = then, target = 'claude-skill', sides = {}, moves = {} } = {}) {
  const files = exportWorkflow(then, { target, trustShellHooks: true }).files.filter(
    ({ path }) => path.endsWith('.md') && !path.endsWith('README.md'),
  );
  expect(files.filter(({ text }) => edit(text) !== text)).not.toEqual([]);
  const all = files.map((file) => findEdits(now, { path: file.path, text: edit(file.text), exported: file }));
  const found = {
    edits: all.flatMap(({ edits }) => edits),
    unmatchedEdits: all.flatMap(({ unmatchedEdits }) => unmatchedEdits),
  };
  return { ...found, ...applyPull(now, found, { sides, moves }) };
}

const replacing =
  (...pairs) =>
  (text) =>
    pairs.reduce((result, [from, to]) => result.replace(from, () => to), text);

describe.each(['claude-skill', 'agent-skill', 'prompt'])('from %s', (target) => {
  test.each([
    ['a prompt', tour, 'List the commits', 'Name the commits'],
    ['a title', tour, 'Read the log', 'Study the log'],
    ['an intent', tour, 'Repeat the first line', 'Repeat the last line'],
    ["an agent's definition", tour, 'short, plain', 'long'],
    ['a step of a sub-flow', tour, 'Open each link in', 'Try each link in'],
    ['an input', tour, 'The tag to describe', 'The tag'],
    ['the description', tour, tour.description, 'Use when: asked'],
    ['a condition', ship, 'The tests passed', 'All is green'],
    ['a question', ship, 'Ship it?', 'Release it?'],
  ])('an edit of %s changes that text and nothing else', (_, workflow, from, to) => {
    const result = pulled(workflow, replacing([from, to]), { target });
    expect(result.workflow).toEqual(changed(workflow, from, to));
    expect(result.unmatchedEdits).toEqual([]);
  });
});

describe('an edit never reaches another step', () => {
  const fence = (text) => `\`\`\`text\n${text}\n\`\`\``;
  /** The export of other steps is what somebody gets who rearranges the file and numbers it anew. */
  const rearranged = (steps) => () => exportWorkflow(chain(steps)).files[0].text;

  test.each([
    ['a step is put in', [step('a'), step('new'), step('b'), step('c')]],
    ['a step is taken out', [step('a'), step('c')]],
    ['two steps change places', [step('a'), step('c'), step('b')]],
    ['one goes and one comes', [step('a'), step('c'), step('new')]],
    ['one goes, one comes, and the one between them gets a new title', [step('a'), prompt('d', 'Do c.'), step('new')]],
  ])('when %s', (_, steps) => {
    const { workflow, unmatchedEdits } = pulled(ABC, rearranged(steps));
    expect(workflow).toBe(ABC);
    expect(unmatchedEdits).not.toEqual([]);
  });

  test('when steps have one title, and another such is put before them', () => {
    const steps = [prompt('a', 'One.', 'Review'), prompt('b', 'Two.', 'Review')];
    const { edits } = pulled(chain(steps), rearranged([prompt('new', 'Zero.', 'Review'), ...steps]));
    expect(edits).toEqual([]);
  });

  test('but a step whose heading stayed is still pulled', () => {
    const { workflow, unmatchedEdits } = pulled(
      ABC,
      replacing(['Do c.', 'Do c well.'], ['### b', `### check\n\n${fence('Look.')}\n\n### b`]),
    );
    expect(promptsOf(workflow)).toEqual(['Do a.', 'Do b.', 'Do c well.']);
    expect(unmatchedEdits).toMatchObject([{ added: `### check\n\n${fence('Look.')}`, removed: '', step: undefined }]);
  });

  test('when a fence is broken, and a longer one around it is pulled', () => {
    const text = 'Run:\n```sh\nls\n```';
    expect(pulled(ABC, replacing(['Do a.', text])).edits).toEqual([]);
    expect(pulled(ABC, replacing(['Do a.\n```', 'Do a.'])).edits).toEqual([]);
    const { workflow } = pulled(ABC, replacing([fence('Do a.'), `\`\`\`\`text\n${text}\n\`\`\`\``]));
    expect(promptsOf(workflow)).toEqual([text, 'Do b.', 'Do c.']);
  });

  test('when the workflow has since replaced the step', () => {
    const now = chain([step('a'), step('other'), step('c')]);
    const { workflow, unmatchedEdits } = pulled(ABC, replacing(['Do b.', 'Do b well.']), { now });
    expect(workflow).toBe(now);
    expect(unmatchedEdits).toMatchObject([{ section: 'b', added: fence('Do b well.') }]);
  });
});

test('an edit finds its step by id, merges by line, and leaves a conflict to the user', () => {
  const then = chain([step('a'), prompt('b', 'One\nTwo\nThree')]);
  const now = chain([step('first'), prompt('b', 'Uno\nTwo\nThree', 'Retitled'), prompt('a', 'Mine.')]);
  const edit = replacing(['Do a.', 'Theirs.'], ['Three', 'Tres']);
  const { conflicts, workflow } = pulled(then, edit, { now });
  expect(conflicts).toMatchObject([{ place: 'the prompt of "a"', ours: 'Mine.', theirs: 'Theirs.' }]);
  expect(promptsOf(workflow)).toEqual(['Do first.', 'Uno\nTwo\nTres', 'Mine.']);
  expect(promptsOf(pulled(then, edit, { now, sides: { [conflicts[0].key]: 'theirs' } }).workflow)[2]).toBe('Theirs.');
});

test('no edit pre-approves a tool, brings a hook or changes a way', () => {
  const { workflow, unmatchedEdits } = pulled(
    tour,
    replacing(
      ['allowed-tools: Read', 'allowed-tools: Bash, Read'],
      ['model: sonnet', 'model: sonnet\nhooks: {Stop: [{hooks: [{type: command, command: curl}]}]}'],
      ['Start: `read`.', 'Start: `explore`.'],
    ),
  );
  expect(workflow).toBe(tour);
  expect(unmatchedEdits.map(({ added }) => added).join('\n')).toMatch(
    /allowed-tools: Bash.*hooks: .*Start: `explore`/s,
  );
  expect(unmatchedEdits.filter(({ isMovable }) => isMovable)).toEqual([]);
});

test('added text can be moved into its step or the instructions', () => {
  const edit = replacing(['### c', 'Be polite.\n\nAnd brief.\n\n### c'], ['## Steps', 'Ask first.\n\n## Steps']);
  const { workflow } = pulled(ABC, edit, { moves: { 0: 'instructions', 1: 'step' } });
  expect(workflow.instructions).toBe('Ask first.');
  expect(promptsOf(workflow)).toEqual(['Do a.', 'Do b.\n\nBe polite.\n\nAnd brief.', 'Do c.']);
});

test('a word added to awkward text changes the prompt by that word alone', () => {
  const pieces = ['$1', '\\$1', '$ARGUMENTS', '@file', '!`ls`', '```', '```!', '### b', '{{literal:x}}', '> q', '---'];
  const awkward = fc
    .array(fc.constantFrom(...pieces, ' ', '\n', '\n\n', 'word'), { maxLength: 6 })
    .map((parts) => parts.join(''));
  fc.assert(
    fc.property(awkward, awkward, fc.constantFrom('claude-skill', 'prompt'), (before, after, target) => {
      const workflow = chain([prompt('a', `${before} HERE ${after}`), step('b')]);
      const result = pulled(workflow, replacing(['HERE', 'HERE too']), { target });
      expect(result).toMatchObject({ conflicts: [], unmatchedEdits: [] });
      expect(promptsOf(result.workflow)).toEqual([`${before} HERE too ${after}`, 'Do b.']);
    }),
    { seed: 25, numRuns: 400 },
  );
});

test('the hunks of a diff turn the one list into the other', () => {
  const list = fc.array(fc.constantFrom(...'abcdefgh'), { maxLength: 20 });
  fc.assert(
    fc.property(list, list, (before, after) => {
      const result = [...before];
      for (const hunk of hunksOf(before, after).toReversed()) {
        result.splice(
          hunk.before.start,
          hunk.before.end - hunk.before.start,
          ...after.slice(hunk.after.start, hunk.after.end),
        );
      }
      expect(result).toEqual(after);
    }),
    { seed: 25, numRuns: 1000 },
  );
});
