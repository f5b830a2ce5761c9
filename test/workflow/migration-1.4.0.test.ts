// biome-ignore-all lint/suspicious/noTemplateCurlyInString: prompts quote CI files
import { expect, test } from 'vitest';
import { readWorkflow } from '../../src/import/index.ts';
import { serializeWorkflow } from '../../src/workflow/document.ts';
import { validateWorkflow } from '../../src/workflow/validate.ts';
import { chain, exported } from '../export/support.ts';
import { audit } from '../support/audit.ts';
import { decision, step, workflowOf } from '../support/workflows.ts';

const readAs = (schemaVersion, workflow) => readWorkflow(JSON.stringify({ ...workflow, schemaVersion }));
const saying = (prompt) => chain([step('a', 'prompt', { prompt })], { inputs: [{ name: 'price' }] });

test('a file that uses everything opens as it is', () => {
  expect(readAs('1.4.0', audit())).toMatchObject({ workflow: audit(), repairs: [] });
});

test.each(['1.3.0', '1.2.0'])('fields of a %s file that bear a new name are kept, and mean nothing', (version) => {
  const choice = decision('d');
  choice.data.branches[0].rule = 'by eye';
  const nodes = [step('a', 'prompt', {}, { outputs: ['report.md'], onFailure: true }), choice];
  const written = workflowOf('start>a a>d d.yes>end d.no>end', nodes, {
    instructions: 'A note to myself',
    attachments: ['secret.txt'],
    slashCommandOptions: { frontmatter: { license: 'MIT' } },
  });
  written.connections[0].whenExhausted = true;
  const { workflow, repairs } = readAs(version, written);
  expect(repairs.filter(({ code }) => code === 'VALUE_SET_ASIDE')).toHaveLength(7);
  expect(workflow.originalValues).toContainEqual({ field: 'instructions', value: 'A note to myself' });
  expect(workflow.nodes[1].originalValues).toContainEqual({ field: 'outputs', value: ['report.md'] });
  const plain = workflowOf('start>a a>d d.yes>end d.no>end', [decision('d')]);
  expect(exported(workflow).entry).toBe(exported(plain).entry);
});

test("another tool's kind called shell does not start to run commands", () => {
  const foreign = { ...step('a'), type: 'shell', data: { command: ['make', 'clean'] } };
  const { workflow } = readAs('1.3.0', chain([foreign]));
  expect(workflow.nodes[1]).toMatchObject({ data: foreign.data, originalValues: [{ field: 'type', value: 'shell' }] });
  expect(validateWorkflow(workflow).map(({ code }) => code)).toContain('UNKNOWN_KIND');
});

test.each([
  ['{{literal:x}} and {{literal:literal:y}}', []],
  ['{{really?}} ${{steps.a?}}', []],
  ['${{inputs.price:number}} {{tool.name:string}}', []],
  ['${{github.sha}}', []],
  ['It costs ${{amount}}, or ${{inputs.price}}', ['amount']],
  ['Read {{files.readme}} for {{result}}', ['files.readme', 'result']],
])('the 1.3.0 text %s is exported as it was, with the free variables %j', (prompt, free) => {
  const { workflow, repairs } = readAs('1.3.0', saying(prompt));
  const { entry } = exported(workflow);
  expect(entry).toContain(`\n${prompt}\n`);
  expect(Array.from(entry.matchAll(/`\{\{(.*)\}\}`: find it/g), ([, name]) => name)).toEqual(free);
  expect(repairs).toEqual([]);
  expect(readWorkflow(serializeWorkflow(workflow)).workflow).toEqual(workflow);
});
