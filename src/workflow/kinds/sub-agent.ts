import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { OptionalText, OutputPorts } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { agentOptions } from './agent-options.ts';
import { defineKind } from './kind.ts';

const schema = Type.Object({
  label: OptionalText,
  description: Type.String(),
  /** The body of the agent's file: who it is. */
  agentDefinition: OptionalText,
  /** The task that this step hands to it. */
  prompt: Type.String(),
  ...agentOptions,
  /** These three name an agent that already exists, so no file is written for it. */
  builtInType: OptionalText,
  commandFilePath: OptionalText,
  pluginName: OptionalText,
  /** What the agent in `commandFilePath` calls itself, which is how Claude Code knows it. Default: the file's name. */
  agentName: OptionalText,
  commandScope: OptionalText,
  agentType: OptionalText,
  outputPorts: OutputPorts,
});

export const subAgent = defineKind(schema, {
  title: 'Sub-agent',
  summary: 'Hands a task to an agent with its own context',
  role: 'step',
  startsAgent: true,
  defaults: () => ({ description: '', agentDefinition: '', prompt: '', outputPorts: 1 }),
  subject: (data) => data.description,
  gist: (data) => data.description || data.prompt || data.agentDefinition,
  mapText: (data, change) => mapFields(data, ['agentDefinition', 'prompt'], change),
  *check(data) {
    if ([data.prompt, data.agentDefinition, data.commandFilePath].every(isBlank)) yield finding('AGENT_EMPTY');
  },
});
