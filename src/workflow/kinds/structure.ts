// The kinds that give a flow its shape, and do nothing themselves.
import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { Choice, OptionalText } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { CARD, defineKind } from './kind.ts';

const Labelled = Type.Object({ label: OptionalText });
const TERMINAL = { width: CARD.terminalWidth, height: CARD.head };

export const start = defineKind(Labelled, {
  title: 'Start',
  summary: 'Where the workflow begins',
  role: 'start',
  size: TERMINAL,
  defaults: () => ({}),
});

const EndSchema = Type.Object({
  label: OptionalText,
  outcome: Type.Optional(Choice(['success', 'failure'])),
  /** The reason given for a run that fails here. It may contain variables. */
  message: OptionalText,
});

export const end = defineKind(EndSchema, {
  title: 'End',
  summary: 'Where a path finishes',
  role: 'end',
  size: TERMINAL,
  defaults: () => ({}),
  subject: () => 'End',
  failure: ({ outcome, message = '' }) => (outcome === 'failure' ? { message } : undefined),
  mapText: (data, change, includeUnused) =>
    includeUnused || data.outcome === 'failure' ? mapFields(data, ['message'], change) : data,
  *check({ outcome, message }) {
    if (outcome !== 'failure' && !isBlank(message)) yield finding('FIELD_IGNORED.message');
  },
});

export const group = defineKind(Labelled, {
  title: 'Group',
  summary: 'Frames steps that belong together',
  role: 'decor',
  size: { width: 400, height: 300 },
  defaults: () => ({ label: 'Group' }),
});

export const note = defineKind(Type.Object({ label: OptionalText, text: OptionalText }), {
  title: 'Note',
  summary: 'A remark for people; never exported',
  role: 'decor',
  size: { width: CARD.width, height: 120 },
  defaults: () => ({ text: '' }),
  gist: ({ text }) => text,
});
