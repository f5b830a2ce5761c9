// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Claude Code's own variables
import { describe, expect, test } from 'vitest';
import { exportWorkflow } from '../../src/export/index.ts';
import { EXPORT_TARGETS } from '../../src/export/targets.ts';
import { AUDIT_FILES, audit, command } from '../support/audit.ts';
import { step } from '../support/workflows.ts';
import { chain, detailed, exported, READER, readMarkdown, readSteps, triggersIn } from './support.ts';

const says = (prompt, rest) => chain([step('a', 'prompt', { prompt })], rest);

test.each(["echo 'ask @ann'", 'echo "${CLAUDE_PROJECT_DIR}"', 'test !`date`', 'echo \\$1'])(
  'the command %s reaches the agent to the letter',
  (text) => {
    const { entry } = exported(chain([command('run', { command: text })]));
    const { lang, value } = readSteps(entry)[0].blocks.find(({ type }) => type === 'code');
    expect([lang, JSON.parse(value), triggersIn(entry)]).toEqual(['json', text, []]);
  },
);

test('a sub-agent gets a file only if that has something to say', () => {
  const pathsOf = (data) => exported(chain([step('a', 'subAgent', { prompt: 'Look.', ...data })])).files.length;
  expect(
    [{}, { model: 'inherit' }, { model: 'haiku' }, { tools: 'Read' }, { agentDefinition: 'You look.' }].map(pathsOf),
  ).toEqual([1, 1, 2, 2, 2]);
});

test.each(EXPORT_TARGETS)('literal braces are plain in a %s, and are no placeholder', (target) => {
  const { entry } = exported(chain([detailed('a', READER, { a: 1, note: 'Hello {{literal:first_name}}' })]), {
    target,
  });
  expect(entry).toContain('"note": "Hello {{first_name}}"');
  expect(entry).not.toMatch(/literal|## Values/);
});

test('a step that has the same braces as a variable and as text keeps them apart', () => {
  const { entry } = exported(says('Replace {{literal:inputs.n}} by {{inputs.n}}', { inputs: [{ name: 'n' }] }));
  expect(entry).toContain('Replace {{literal:inputs.n}} by {{inputs.n}}');
  expect(entry).toContain('`{{literal:NAME}}` stands for the plain text');
});

describe('what a hand-written skill brings', () => {
  const slashCommandOptions = { keepSubstitutions: true };

  test('its substitutions stay live, and in the entry file, but a command does not', () => {
    const text = 'Fix $1 from $ARGUMENTS with ${CLAUDE_SKILL_DIR}/fix.sh';
    const filler = Array.from({ length: 60 }, (_, index) =>
      step(`n${index}`, 'prompt', { prompt: 'Words. '.repeat(80) }),
    );
    const nodes = [
      step('a', 'prompt', { prompt: text }),
      step('b', 'prompt', { prompt: 'Then mend the file $2, and never !$1`date`' }),
      ...filler,
    ];
    const { entry, files } = exported(chain(nodes, { instructions: 'Mind $3.', slashCommandOptions }));
    expect(files.length).toBeGreaterThan(1);
    for (const part of [text, 'the file $2', 'Mind $3.']) expect(entry).toContain(part);
    expect(entry.replaceAll('$1', '')).not.toContain('!`');
    expect(exported(says(text)).entry).toContain('Fix \\$1');
  });

  test('its frontmatter survives, but for the keys that grant or that are ours', () => {
    const frontmatter = {
      license: 'MIT',
      paths: ['src/**'],
      'allowed-tools': 'Bash',
      hooks: { Stop: [] },
      name: 'other',
    };
    const workflow = says('Go.', { slashCommandOptions: { frontmatter } });
    const standard = { name: 'sample', description: 'A sample workflow', license: 'MIT' };
    const { entry, problems } = exported(workflow);
    expect(readMarkdown(entry).frontmatter).toEqual({ ...standard, paths: ['src/**'] });
    expect(problems).toMatchObject([{ params: { keys: ['allowed-tools', 'hooks', 'name'] } }]);
    expect(readMarkdown(exported(workflow, { target: 'agent-skill' }).entry).frontmatter).toEqual(standard);
  });
});

describe('attached files', () => {
  test('are inlined in a single file if they are text, and else named', () => {
    const { entry, codes } = exported(audit(), { target: 'claude-command', attached: AUDIT_FILES });
    expect(entry).toContain('Short names.');
    expect(entry).toContain('`tools/check.sh` in the project');
    expect(codes).toEqual(['EXPORT_ATTACHMENT_LEFT_OUT']);
  });

  test.each(['skill.md', 'SKILL.md/x', 'docs/style.md'])('cannot take the place %s', (as) => {
    const workflow = audit();
    workflow.attachments[1].as = as;
    const { files, validation } = exportWorkflow(workflow, { attached: AUDIT_FILES });
    expect([files, validation.map(({ code }) => code)]).toEqual([[], ['ATTACHMENT_PATH_INVALID']]);
  });
});
