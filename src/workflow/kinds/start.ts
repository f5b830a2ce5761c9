import * as Type from '@sinclair/typebox';
import { OptionalText } from '../schema-parts.ts';
import { defineKind } from './kind.ts';

export const start = defineKind(Type.Object({ label: OptionalText }), {
  title: 'Start',
  summary: 'Where the workflow begins',
  role: 'start',
  defaults: () => ({}),
});
