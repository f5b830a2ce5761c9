import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { OptionalFlag, OptionalText } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { DONE_PORT, defineKind, EACH_PORT } from './kind.ts';

export const DEFAULT_MAX_ITEMS = 100;

const schema = Type.Object({
  label: OptionalText,
  /** A variable that contains a list, or a description from which the agent makes one. */
  items: Type.String(),
  /** Runs all items at once. The body must then be one sub-agent or sub-flow. */
  parallel: OptionalFlag,
  /** A longer list fails the step. It is never truncated. */
  maxItems: Type.Optional(Type.Integer({ minimum: 1 })),
});

export const forEach = defineKind(schema, {
  title: 'For each',
  summary: 'Repeats steps for every item of a list',
  role: 'step',
  defaults: () => ({ items: '' }),
  ports: () => [
    { id: EACH_PORT, role: 'each', label: 'Each item' },
    { id: DONE_PORT, role: 'next', label: 'Done' },
  ],
  resultFields: [
    { name: 'item', description: 'The current item', inBody: true },
    { name: 'index', type: 'number', description: 'Its place in the list, from 1', inBody: true },
  ],
  loop: ({ items, parallel = false, maxItems = DEFAULT_MAX_ITEMS }) => ({ items, parallel, maxItems }),
  gist: (data) => data.items,
  mapText: (data, change) => mapFields(data, ['items'], change),
  *check({ items }) {
    if (isBlank(items)) yield finding('ITEMS_EMPTY');
  },
});
