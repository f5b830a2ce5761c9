import * as Type from '@sinclair/typebox';
import { OptionalText } from '../schema-parts.ts';
import { defineKind } from './kind.ts';

export const group = defineKind(Type.Object({ label: OptionalText }), {
  title: 'Group',
  summary: 'Frames steps that belong together',
  role: 'decor',
  defaults: () => ({ label: 'Group' }),
});
