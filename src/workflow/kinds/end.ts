import * as Type from '@sinclair/typebox';
import { OptionalText } from '../schema-parts.ts';
import { defineKind } from './kind.ts';

export const end = defineKind(Type.Object({ label: OptionalText }), {
  title: 'End',
  summary: 'Where a path finishes',
  role: 'end',
  defaults: () => ({}),
});
