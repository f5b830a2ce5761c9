import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { Choice, OptionalText, ValidationStatus } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { defineKind } from './kind.ts';

const schema = Type.Object({
  label: OptionalText,
  /** The skill's own name, not the step's. */
  name: Type.String(),
  description: OptionalText,
  skillPath: OptionalText,
  scope: OptionalText,
  source: OptionalText,
  pluginName: OptionalText,
  allowedTools: OptionalText,
  executionMode: Type.Optional(Choice(['execute', 'load'])),
  executionPrompt: OptionalText,
  validationStatus: ValidationStatus,
});

const fullName = ({ name, pluginName }: Type.Static<typeof schema>): string =>
  pluginName ? `${pluginName}:${name}` : name;

export const skill = defineKind(schema, {
  title: 'Skill',
  summary: 'Runs or loads a skill that you have',
  role: 'step',
  doesWork: true,
  defaults: () => ({ name: '', executionMode: 'execute' as const }),
  libraryReference: (data) => ({ kind: 'skill', name: fullName(data), path: data.skillPath }),
  runsSkill: (data) => (data.executionMode === 'load' ? undefined : fullName(data)),
  subject: (data) => data.name,
  gist({ name, executionPrompt, description }) {
    if (!name) return '';
    const details = executionPrompt || description;
    return details ? `/${name} · ${details}` : `/${name}`;
  },
  mapText: (data, change) => mapFields(data, ['executionPrompt'], change),
  *check(data) {
    if (isBlank(data.name)) yield finding('SKILL_MISSING');
  },
});
