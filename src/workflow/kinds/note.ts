import * as Type from '@sinclair/typebox';
import { OptionalText } from '../schema-parts.ts';
import { defineKind } from './kind.ts';

export const note = defineKind(Type.Object({ label: OptionalText, text: OptionalText }), {
  title: 'Note',
  summary: 'A remark for people; never exported',
  role: 'decor',
  defaults: () => ({ text: '' }),
  gist: ({ text }) => text,
});
