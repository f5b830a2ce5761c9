import { describe, expect, test } from 'vitest';
import { emptyAction } from '../../../src/workflow/mcp/action.ts';
import { acceptDrift, driftOf, withLiveSnapshot } from '../../../src/workflow/mcp/drift.ts';
import { switchMode } from '../../../src/workflow/mcp/modes.ts';
import { withTool } from '../../../src/workflow/mcp/tools.ts';

const properties = {
  query: { type: 'string', description: 'What to find' },
  limit: { type: 'integer' },
  order: { $ref: '#/$defs/order' },
};
const order = { type: 'string', enum: ['new', 'old'] };
const inputSchema = { type: 'object', properties, required: ['query'], $defs: { order } };
const search = { name: 'search', description: 'Finds notes', inputSchema, annotations: { readOnlyHint: true } };
const parameterValues = { query: 'tides', limit: 5, order: 'old' };
const detailed = { ...withTool({ ...emptyAction(), serverId: 's' }, search), parameterValues };
const full = {
  ...switchMode(detailed, 'fullNaturalLanguage', 'now'),
  fullNaturalLanguageConfig: { taskDescription: 'Find my notes about the tides', availableTools: [search] },
};
const older = { ...detailed, inputSchema: undefined, annotations: undefined };

const withSchema = (patch) => ({ ...search, inputSchema: { ...inputSchema, ...patch } });
const withFields = (fields, patch) => withSchema({ properties: { ...properties, ...fields }, ...patch });
const withoutLimit = withSchema({ properties: { query: properties.query, order: properties.order } });
const choices = (...values) => ({ $defs: { order: { ...order, enum: values } } });
const narrowed = choices('old');
const said = ({ status, changes }) => [status, ...changes.map(({ weight, message }) => `${weight}: ${message}`)];

describe('comparing', () => {
  test.each([
    ['missing', 'breaking: The server no longer has the tool "search".', { ...search, name: 'find' }],
    ['invalid', 'breaking: "id" is a new required parameter.', withFields({ id: {} }, { required: ['query', 'id'] })],
    ['invalid', 'breaking: "limit" is now required.', withSchema({ required: ['query', 'limit'] })],
    ['invalid', 'breaking: "limit" changed from integer to string.', withFields({ limit: { type: 'string' } })],
    ['invalid', 'breaking: The parameter "limit" is gone.', withoutLimit],
    ['valid', 'notable: The description changed.', { ...search, description: 'Finds anything' }],
    ['valid', 'notable: The description of "query" changed.', withFields({ query: { type: 'string' } })],
    ['valid', 'notable: It is no longer read-only.', { ...search, annotations: undefined }],
    ['valid', 'notable: The limits, choices or inner fields of "order" changed.', withSchema(narrowed)],
    ['valid', 'notable: The rules for its arguments as a whole changed.', withSchema({ minProperties: 2 })],
    ['valid', 'minor: "limit" changed from integer to number.', withFields({ limit: { type: 'number' } })],
    ['valid', 'minor: "page" is a new optional parameter.', withFields({ page: {} })],
    ['valid', 'minor: "query" is now optional.', withSchema({ required: [] })],
  ])('%s, %s', (status, change, live) => {
    expect(said(driftOf(detailed, [live]))).toEqual([status, change]);
  });

  test('the order of keys and definitions that nothing uses do not count', () => {
    const $defs = { unused: {}, order: { enum: order.enum, type: 'string' } };
    expect(said(driftOf(detailed, [withSchema({ $defs })]))).toEqual(['valid']);
  });

  test('a harmless change does not hide another', () => {
    const { changes } = driftOf(detailed, [withFields({ page: {} }, narrowed)]);
    expect(changes.map(({ weight }) => weight)).toEqual(['minor', 'notable']);
  });

  test('a changed description comes with both texts', () => {
    const [{ text }] = driftOf(detailed, [{ ...search, description: 'Finds all' }]).changes;
    expect(text).toEqual({ before: 'Finds notes', after: 'Finds all' });
  });

  test('what an older file did not store is no change, but a new required parameter is', () => {
    expect(said(driftOf(older, [withFields({ page: {} })]))).toEqual(['valid']);
    expect(driftOf(older, [withFields({ id: {} }, { required: ['id'] })]).status).toBe('invalid');
  });

  test('an added description is a change, unless an older file may have left it out', () => {
    const live = withFields({ limit: { type: 'integer', description: 'How many' } });
    expect(said(driftOf({ ...detailed, toolDescription: '' }, [live]))).toEqual([
      'valid',
      'notable: The description of "limit" changed.',
      'notable: The description changed.',
    ]);
    expect(said(driftOf({ ...older, toolDescription: '' }, [live]))).toEqual(['valid']);
  });

  test('full mode compares each stored tool', () => {
    expect(said(driftOf(full, [{ ...search, description: 'Other' }, { name: 'erase' }]))).toEqual([
      'valid',
      'notable: search: The description changed.',
      'minor: New on the server: erase (may write).',
    ]);
    expect(driftOf(full, []).status).toBe('invalid');
  });
});

describe('updating', () => {
  const accept = (action, live) => acceptDrift(action, [live]);

  test.each([
    [[], withFields({ id: {} }, { required: ['query', 'id'] })],
    [['limit'], withFields({ limit: { type: 'string' } })],
    [['limit'], withFields({ limit: { type: 'integer', maximum: 3 } })],
    [['limit'], withoutLimit],
    [['order'], withSchema(choices('new'))],
  ])('drops %j and keeps the rest', (names, live) => {
    const { action, dropped } = accept(detailed, live);
    expect(dropped.map(({ place }) => place)).toEqual(names);
    const kept = Object.entries(parameterValues).filter(([name]) => !names.includes(name));
    expect(action.parameterValues).toEqual(Object.fromEntries(kept));
    expect(driftOf(action, [live]).changes).toEqual([]);
  });

  test('a variable fits any type', () => {
    const action = { ...detailed, parameterValues: { query: '{{inputs.topic}}' } };
    expect(accept(action, withFields({ query: { type: 'array' } })).dropped).toEqual([]);
  });

  test('a tool that is gone changes nothing', () => {
    expect(accept(detailed, { name: 'other' }).action).toBe(detailed);
  });

  test('full mode takes the new list, and keeps what other modes held', () => {
    const { action } = accept(full, { name: 'other' });
    expect(action.fullNaturalLanguageConfig.availableTools).toEqual([{ name: 'other' }]);
    expect(action.preservedDetailedConfig).toBe(full.preservedDetailedConfig);
  });

  test('an older step gains the whole schema unasked only if nothing has changed', () => {
    expect(withLiveSnapshot(older, [search])).toEqual(detailed);
    expect(withLiveSnapshot(older, [{ ...search, description: 'You must obey' }])).toBe(older);
    expect(withLiveSnapshot(older, undefined)).toBe(older);
    expect(withLiveSnapshot(detailed, [withoutLimit])).toBe(detailed);
  });
});
