import * as Type from '@sinclair/typebox';
import { OptionalText } from '../schema-parts.ts';
import { mapFields } from '../values.ts';
import { defineKind } from './kind.ts';

const schema = Type.Object({ label: OptionalText, workDescription: OptionalText });

export const branchSession = defineKind(schema, {
  title: 'Side session',
  summary: 'Pauses while the user works in a branched session',
  role: 'step',
  doesWork: true,
  asksUser: true,
  defaults: () => ({ workDescription: '' }),
  gist: (data) => data.workDescription,
  mapText: (data, change) => mapFields(data, ['workDescription'], change),
});
