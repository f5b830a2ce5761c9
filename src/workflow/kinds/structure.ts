// The kinds that give a flow its shape, and do nothing themselves.
import * as Type from '@sinclair/typebox';
import { OptionalText } from '../schema-parts.ts';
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

export const end = defineKind(Labelled, {
  title: 'End',
  summary: 'Where a path finishes',
  role: 'end',
  size: TERMINAL,
  defaults: () => ({}),
  subject: () => 'End',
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
