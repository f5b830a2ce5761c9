import { describe, expect, test } from 'vitest';
import { readWorkflow } from '../../../src/import/index.ts';
import { serializeWorkflow } from '../../../src/workflow/document.ts';
import { renameNode } from '../../../src/workflow/edits/rename.ts';
import { checkArguments } from '../../../src/workflow/mcp/arguments/check.ts';
import { summarize } from '../../../src/workflow/mcp/arguments/fields.ts';
import { fillArguments } from '../../../src/workflow/mcp/arguments/fill.ts';
import { droppedInWords, refit } from '../../../src/workflow/mcp/arguments/refit.ts';
import { schemaErrors } from '../../../src/workflow/mcp/arguments/validators.ts';
import { findVariables } from '../../../src/workflow/variables.ts';
import { chain, detailed, exported } from '../../export/support.ts';
import { step } from '../../support/workflows.ts';

const object = (properties, required = []) => ({ type: 'object', properties, required });
const [TEXT, NUMBER] = [{ type: 'string' }, { type: 'number' }];
const EITHER = { type: ['string', 'number'] };
const PARENT = { anyOf: [object({ page_id: TEXT }), TEXT] };

describe('filling', () => {
  const filled = (schema, written, value) => fillArguments({ x: written }, () => value, object({ x: schema })).x;

  test.each([
    [NUMBER, '{{inputs.n}}', '12', 12],
    [TEXT, '{{inputs.n}}', '12', '12'],
    [TEXT, '{{tool.input}}', { a: 1 }, '{"a":1}'],
    [{ items: { type: 'integer' } }, ['{{inputs.n}}'], '12', [12]],
    [{ enum: [1, 'large'] }, '{{inputs.n}}', '1', 1],
    [EITHER, '{{inputs.n}}', '7', '7'],
    [EITHER, '{{inputs.n:number}}', '7', 7],
    [EITHER, '{{tool.input.n:string}}', 7, '7'],
    [PARENT, '{{inputs.p:object}}', '{"page_id": "a"}', { page_id: 'a' }],
    [{ type: 'object' }, { zip: '{{inputs.n}}' }, '12345', { zip: '12345' }],
    [{ type: 'object' }, { zip: '{{inputs.n:number}}' }, '12345', { zip: 12345 }],
    [{ type: 'object' }, { all: '{{tool.input}}' }, { a: 1 }, { all: { a: 1 } }],
    [TEXT, '{{inputs.n}}', '1234567890123456789', '1234567890123456789'],
    [TEXT, '{{literal:name}} {{inputs.n}}', '{{inputs.n}}', '{{name}} {{inputs.n}}'],
    [NUMBER, '{{steps.a:number?}}', '', undefined],
  ])('%j with %j and the value %j sends %j', (schema, written, value, sent) => {
    expect(filled(schema, written, value)).toStrictEqual(sent);
  });

  test.each([
    [{ type: 'integer' }, '{{inputs.n}}', '9007199254740993', 'would be rounded'],
    [{ type: 'object' }, '{{inputs.n}}', '{"snowflake": 1234567890123456789}', 'would be rounded'],
    [EITHER, '{{inputs.n:number}}', 'seven', 'must be a number, but is "seven"'],
  ])('%j with %j refuses %j', (schema, written, value, reason) => {
    expect(() => filled(schema, written, value)).toThrow(reason);
  });
});

describe('a variable’s type', () => {
  const tool = { name: 'find', inputSchema: object({ n: EITHER, filter: { type: 'object' } }) };
  const values = { n: '{{steps.count:number}}', filter: { zip: '{{inputs.zip}}' } };
  const workflow = chain([step('count'), detailed('find', tool, values)], { inputs: [{ name: 'zip' }] });
  const valuesIn = ({ nodes }) => nodes.find(({ name }) => name === 'find').data.parameterValues;

  test('is put in words by the export', () => {
    const { entry } = exported(workflow);
    expect(entry).toContain('"n": "{{steps.count}}"');
    expect(entry).toContain('- `n` as a number\n- `filter › zip` as text');
  });

  test('survives a rename', () => {
    expect(valuesIn(renameNode(workflow, 'count', 'total')).n).toBe('{{steps.total:number}}');
  });

  test('was text in format 1.3.0, and stays so', () => {
    const { n } = valuesIn(readWorkflow(serializeWorkflow({ ...workflow, schemaVersion: '1.3.0' })).workflow);
    expect(fillArguments({ n }, () => 7)).toEqual({ n: values.n });
    expect(findVariables('{{width:number}}')).toEqual([]);
  });
});

describe('checking', () => {
  const fault = (root, values) => summarize(checkArguments(root, values));

  test('a rule across fields holds beside a variable', () => {
    const root = { ...object({ a: NUMBER, b: TEXT }), dependentRequired: { a: ['b'] } };
    expect(fault(root, { a: '{{inputs.n}}' })).toContain('property b');
    expect(fault(root, { a: '{{inputs.n}}', b: 'x' })).toBeUndefined();
  });

  test('a variable’s type must be one that the field takes', () => {
    expect(fault(object({ a: TEXT }), { a: '{{inputs.n:list}}' })).toBe('a: Must be text.');
  });

  test.each([
    ...['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'].map((key) => ({ [key]: 2 })),
    ...['Length', 'Items', 'Properties'].flatMap((size) => [{ [`min${size}`]: 2 }, { [`max${size}`]: 2 }]),
    { pattern: '^a+$' },
    { uniqueItems: true },
    { type: 'integer' },
    { type: 'object', additionalProperties: false },
    { type: 'object', additionalProperties: TEXT, required: ['a'] },
    { type: 'string', enum: ['a', 'abc'] },
  ])('%j is judged as Ajv judges it', (x) => {
    const values = [
      1,
      2,
      2.5,
      3,
      'a',
      '😀😀',
      'abc',
      [],
      [1, 1],
      [1, 2, 3],
      {},
      { a: 1, b: 2 },
      { a: '', b: '', c: '' },
      null,
    ];
    const passes = (check) => values.map((value) => check(object({ x }), { x: value }).length === 0);
    expect(passes(checkArguments)).toEqual(passes(schemaErrors));
  });

  test('a format is not enforced', () => {
    expect(fault(object({ id: { ...TEXT, format: 'uuid' } }), { id: 'a'.repeat(32) })).toBeUndefined();
  });
});

test('another schema costs only the items and fields that it rejects', () => {
  const root = object({
    labels: { type: 'array', items: { enum: ['bug', 'docs'] }, minItems: 4 },
    edits: { type: 'array', items: object({ line: NUMBER, text: TEXT }) },
  });
  const { values, dropped } = refit(
    root,
    { labels: ['bug', 'wontfix', 'docs'], edits: [{ line: 'one', text: 'a' }], old: 1 },
    ['old'],
  );
  expect(values).toEqual({ labels: ['bug', 'docs'], edits: [{ text: 'a' }] });
  expect(dropped.map(droppedInWords)).toEqual([
    'labels 2 = "wontfix". Must be bug or docs.',
    'edits 1 › line = "one". Must be a number.',
    'old = 1. The tool has no such parameter.',
  ]);
});

test('the items of a tuple keep their places in another schema', () => {
  const root = object({ range: { type: 'array', prefixItems: [NUMBER, NUMBER], items: false } });
  expect(refit(root, { range: ['first', 9, 1] }, []).values).toEqual({ range: ['first', 9] });
});

test.each([
  [{ type: 'number', multipleOf: 0.01 }, 19.99, 19.995],
  [{ type: 'string', pattern: '^\\p{L}+$' }, 'Zoë', 'p{L}'],
  [{ type: 'string', pattern: '\\A[[:alpha:]]+\\z', maxLength: 3 }, 'abc', 'abcd'],
])('%j takes %j, as a server does, and not %j', (x, good, bad) => {
  const root = object({ x });
  expect([checkArguments(root, { x: good }), schemaErrors(root, { x: good })]).toEqual([[], []]);
  expect([checkArguments(root, { x: bad }).length, schemaErrors(root, { x: bad }).length]).toEqual([1, 1]);
});
