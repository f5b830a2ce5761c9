import * as Type from '@sinclair/typebox';
import { OptionalText, OutputPorts } from '../schema-parts.ts';
import { agentOptions } from './agent-options.ts';
import { defineKind } from './kind.ts';

const schema = Type.Object({
  label: OptionalText,
  subAgentFlowId: Type.String(),
  description: OptionalText,
  ...agentOptions,
  outputPorts: OutputPorts,
});

export const subAgentFlow = defineKind(schema, {
  title: 'Sub-agent flow',
  summary: 'Runs a flow of its own inside a sub-agent',
  role: 'step',
  startsAgent: true,
  defaults: () => ({ subAgentFlowId: '', outputPorts: 1 }),
  subFlowId: (data) => data.subAgentFlowId,
  gist: (data) => data.description,
});
