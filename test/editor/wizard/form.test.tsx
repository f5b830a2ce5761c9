// @vitest-environment jsdom
import { cleanup, fireEvent, screen, within } from '@testing-library/react';
import { describe, expect, test } from 'vitest';
import { enter, showForm, useStillTime, wait } from './support.tsx';

useStillTime();

const object = (properties, required = []) => ({ type: 'object', properties, required });
const only = (schema) => showForm(object({ x: schema }, ['x']));
const field = (name = 'x') => screen.getByRole('textbox', { name });
const press = (name) => fireEvent.click(screen.getByRole('button', { name }));
const alerts = () => screen.queryAllByRole('alert').map(({ textContent }) => textContent);

function select(name, option) {
  const list = screen.getByRole('combobox', { name });
  enter(list, within(list).getByRole('option', { name: option }).value);
}

test('required fields are set apart, and must be filled', () => {
  const form = showForm(object({ extra: { type: 'string' }, path: { type: 'string' } }, ['path']));
  expect(screen.getByRole('group', { name: 'Required' }).contains(field('path'))).toBe(true);
  expect(screen.getByRole('group', { name: 'Optional' }).contains(field('extra'))).toBe(true);
  expect(form.obstacle).toBe('Fill in path.');
  enter(field('path'), 'a');
  expect([form.obstacle, form.values]).toEqual([undefined, { path: 'a' }]);
});

test('a tool with no parameters is valid', () => {
  expect(showForm({ type: 'object' })).toMatchObject({ values: {}, obstacle: undefined });
  screen.getByText('There is nothing to fill in.');
});

describe('unset, empty and null', () => {
  test('stay distinct for text', () => {
    const form = showForm(object({ x: { type: ['string', 'null'] } }));
    expect(form.values).toStrictEqual({});
    press('Set to empty: x');
    expect(form.values).toStrictEqual({ x: '' });
    press('Set to null: x');
    expect(form.values).toStrictEqual({ x: null });
    press('Unset: x');
    expect(form.values).toStrictEqual({});
  });

  test('a required string can be empty', () => {
    const form = only({ type: 'string' });
    press('Set to empty: x');
    expect([form.obstacle, form.values]).toEqual([undefined, { x: '' }]);
  });

  test('an optional list is absent until it is touched, and again once it is emptied by hand', () => {
    const form = showForm(object({ x: { type: 'array', items: { type: 'number' } } }));
    expect(form.values).toStrictEqual({});
    press('Add item to x');
    expect(form.obstacle).toBe('Fill in x 1.');
    enter(field('x 1'), '7');
    expect(form.values).toStrictEqual({ x: [7] });
    press('Remove: x 1');
    expect(form.values).toStrictEqual({});
    press('Set to empty: x');
    expect(form.values).toStrictEqual({ x: [] });
  });

  test('a default fills a required field, and is only shown on an optional one', () => {
    const form = showForm(object({ a: { type: 'number', default: 3 }, b: { type: 'number', default: 4 } }, ['a']));
    expect(form.values).toStrictEqual({ a: 3 });
    expect(field('b').placeholder).toBe('Not set (default: 4)');
  });
});

test.each([
  [{ anyOf: [{ type: 'number' }, { type: 'null' }], default: null }, '0.5', 0.5],
  [{ type: 'number' }, '0', 0],
  [{ type: 'number' }, '-1e3', -1000],
  [{ type: 'string' }, '007', '007'],
  [{ type: 'string' }, ' two\nlines ', ' two\nlines '],
  [{ type: 'object' }, '{"match": {"a": 1}}', { match: { a: 1 } }],
  [{}, '[false]', [false]],
  [{ type: 'integer', minimum: 5 }, '{{inputs.city}}', '{{inputs.city}}'],
  [{ type: 'string', format: 'uri' }, '{{inputs.city}}/a b', '{{inputs.city}}/a b'],
  [{ allOf: [{ type: 'integer' }, { minimum: 1 }] }, '2', 2],
  [{ $ref: 'other.json' }, '"kept"', 'kept'],
])('%j takes %j', (schema, typed, value) => {
  const form = only(schema);
  enter(field(), typed);
  expect([form.obstacle, form.values, field().value]).toEqual([undefined, { x: value }, typed]);
});

test.each([
  [{ type: 'number' }, '1,5', 'Must be a number.'],
  [{ type: 'number' }, '1{{inputs.city}}', 'Must be a number, or one {{variable}}.'],
  [{ type: 'integer' }, '9007199254740993', 'more digits than a JavaScript number can hold'],
  [{ type: 'number' }, '0.12345678901234567890123', 'would be rounded'],
  [{ type: 'object' }, '{"snowflake": 1234567890123456789}', '1234567890123456789 has more digits'],
  [{ type: 'integer' }, '1.5', 'Must be a whole number.'],
  [{ type: 'number', maximum: 10 }, '11', 'Must be at most 10.'],
  [{ type: 'string' }, '{{inputs.city}', 'is not a complete variable'],
  [{ type: 'object' }, '{a: 1}', 'This is not JSON yet.'],
])('%j refuses %j, and says so after a pause', (schema, typed, message) => {
  const form = only(schema);
  enter(field(), typed);
  expect(form.obstacle).toBeDefined();
  wait(299);
  expect(alerts()).toEqual([]);
  wait(1);
  expect(alerts()).toEqual([expect.stringContaining(message)]);
});

test('a choice keeps its JSON type', () => {
  const form = showForm(object({ flag: { type: 'boolean' }, size: { enum: [1, 'large'] } }));
  select('flag', 'false');
  select('size', '1');
  expect(form.values).toStrictEqual({ flag: false, size: 1 });
});

test('a union of objects asks which, and fills in its tag', () => {
  const variant = (type, name) => object({ type: { const: type }, [name]: { type: 'string' } }, ['type', name]);
  const form = only({ oneOf: [variant('page', 'pageId'), variant('base', 'baseId')] });
  select('Kind of x', 'object: base');
  expect(form.obstacle).toBe('Fill in x › baseId.');
  enter(field('baseId'), 'b');
  expect([form.obstacle, form.values]).toEqual([undefined, { x: { type: 'base', baseId: 'b' } }]);
});

test('an untagged union names no field of the object that was not picked', () => {
  const form = only({ anyOf: ['a', 'b'].map((name) => object({ [name]: { type: 'string' } }, [name])) });
  select('Kind of x', 'object: b');
  expect(form.obstacle).toBe('Fill in x.');
  enter(field('b'), '1');
  expect([form.obstacle, form.values]).toEqual([undefined, { x: { b: '1' } }]);
});

test('a recursive schema opens as far as it is asked to', () => {
  const form = showForm(object({ name: { type: 'string' }, child: { $ref: '#' } }));
  press('Fill in child');
  press('Fill in child');
  enter(screen.getAllByRole('textbox', { name: 'name' })[2], 'deep');
  expect(form.values).toEqual({ child: { child: { name: 'deep' } } });
});

test.each([
  ['2020-12', { type: 'array', prefixItems: [{ type: 'string' }, { type: 'number' }], items: false }, undefined],
  [
    'draft-07',
    { type: 'array', items: [{ type: 'string' }, { type: 'number' }], additionalItems: false },
    'http://json-schema.org/draft-07/schema#',
  ],
])('a tuple of %s', (_dialect, x, $schema) => {
  const form = showForm({ ...object({ x }), $schema });
  for (const index of [1, 2]) {
    press('Add item to x');
    enter(field(`x ${index}`), '1');
  }
  expect([form.obstacle, form.values]).toEqual([undefined, { x: ['1', 1] }]);
  expect(screen.getByRole('button', { name: 'Add item to x' }).disabled).toBe(true);
});

test('a rule across fields is checked too', () => {
  const form = showForm({
    ...object({ a: { type: 'string' }, b: { type: 'string' } }),
    dependentRequired: { a: ['b'] },
  });
  enter(field('a'), '1');
  expect(form.obstacle).toContain('property b');
});

test.each(['constructor', '__proto__'])('a field may be called %s', (name) => {
  const form = showForm(object({ [name]: { type: 'string' } }, [name]));
  expect(form.obstacle).toBe(`Fill in ${name}.`);
  enter(field(name), 'a');
  expect([form.obstacle, JSON.stringify(form.values)]).toEqual([undefined, `{"${name}":"a"}`]);
});

describe('variables', () => {
  test.each([{ type: 'boolean' }, { enum: ['a', 'b'] }, { type: 'array' }, object({ a: {} }), { type: 'object' }])(
    'can fill %j, with completion',
    (schema) => {
      const form = only(schema);
      press('Use a variable: x');
      enter(field(), '{{ci');
      fireEvent.keyDown(field(), { key: 'Enter' });
      expect([form.obstacle, form.values]).toEqual([undefined, { x: '{{inputs.city}}' }]);
    },
  );

  test('a misspelt one gets a suggestion', () => {
    only({ type: 'string' });
    enter(field(), '{{inputs.citty}}');
    screen.getByText(/Did you mean \{\{inputs.city\}\}/);
  });
});

test('the JSON view and the form follow each other, and broken JSON loses nothing', () => {
  const form = only({ type: 'number' });
  const json = field('Arguments as JSON');
  enter(field(), '1');
  expect(JSON.parse(json.value)).toEqual({ x: 1 });
  enter(json, '{"x": 2, "extra": true}');
  expect([field().value, field('extra').value]).toEqual(['2', 'true']);
  enter(json, '{"x": 3,');
  expect([form.obstacle, form.values.x, json.value]).toEqual(['Correct the JSON.', 2, '{"x": 3,']);
  enter(field(), '4');
  expect([form.obstacle, json.value]).toEqual(['Correct the JSON.', '{"x": 3,']);
  wait();
  fireEvent.click(screen.getByRole('button', { name: 'Discard this text' }));
  expect([form.obstacle, JSON.parse(json.value)]).toEqual([undefined, { x: 4, extra: true }]);
});

describe('a union', () => {
  test('writes the chosen type into a variable, and shows it again after a reload', () => {
    const root = object({ x: { type: ['string', 'number'] } });
    const form = showForm(root);
    select('Kind of x', 'number');
    enter(field(), '{{inputs.city}}');
    expect([form.values, field().value]).toEqual([{ x: '{{inputs.city:number}}' }, '{{inputs.city}}']);
    cleanup();
    const reloaded = showForm(root, form.values);
    expect(screen.getByRole('combobox', { name: 'Kind of x' }).selectedOptions[0].text).toBe('number');
    select('Kind of x', 'text');
    expect(reloaded.values).toEqual({ x: '{{inputs.city:string}}' });
  });

  test('stays an object while a variable is typed', () => {
    const form = only({ anyOf: [{ type: 'string' }, object({ page_id: { type: 'string' } })] });
    select('Kind of x', 'object');
    press('Use a variable: x');
    for (const typed of ['{{', '{{inputs.ci', '{{inputs.city}}']) enter(field(), typed);
    expect([form.obstacle, form.values]).toEqual([undefined, { x: '{{inputs.city:object}}' }]);
  });

  test.each([
    ['seven', 'Must be a number'],
    ['9007199254740993', 'would be rounded'],
  ])('set to number does not pass %s on as text', (typed, reason) => {
    const form = only({ type: ['string', 'number'] });
    select('Kind of x', 'number');
    enter(field(), typed);
    expect(form.obstacle).toContain(reason);
    select('Kind of x', 'text');
    expect([form.obstacle, form.values]).toEqual([undefined, { x: typed }]);
  });

  test('keeps what its forms share, and brings the rest back', () => {
    const variant = (type, name) =>
      object({ type: { const: type }, title: { type: 'string' }, [name]: { type: 'string' } }, ['type']);
    const x = { type: 'page', title: 'Plan', pageId: 'p' };
    const form = showForm(object({ x: { oneOf: [variant('page', 'pageId'), variant('base', 'baseId')] } }), { x });
    select('Kind of x', 'object: base');
    expect(form.values).toEqual({ x: { type: 'base', title: 'Plan' } });
    select('Kind of x', 'object: page');
    expect(form.values).toEqual({ x });
  });
});

test('a format is advice, and can be overridden', () => {
  const form = only({ type: 'string', format: 'uuid' });
  enter(field(), 'a'.repeat(32));
  wait();
  screen.getByText(/asks for the format uuid/);
  expect([form.obstacle, alerts()]).toEqual([undefined, []]);
});

test('Enter starts a line only with Shift, or in text that has several', () => {
  only({ type: 'string' });
  const isTaken = (keys) => fireEvent.keyDown(field(), { key: 'Enter', ...keys });
  enter(field(), 'a/path');
  expect([isTaken(), isTaken({ shiftKey: true })]).toEqual([false, true]);
  enter(field(), 'two\nlines');
  expect(isTaken()).toBe(true);
});
