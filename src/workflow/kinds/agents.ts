import * as Type from '@sinclair/typebox';
import { finding } from '../problem.ts';
import { OptionalText } from '../schema-parts.ts';
import { isBlank, mapFields } from '../values.ts';
import { defineKind } from './kind.ts';

/**
 * The settings of an agent's file. They are free text, because Claude Code's choices change between its versions.
 */
const agentOptions = {
  model: OptionalText,
  /** Comma-separated. An empty list gives the agent no tools, and a missing one gives it all. */
  tools: OptionalText,
  color: OptionalText,
  memory: OptionalText,
};

const SubAgent = Type.Object({
  label: OptionalText,
  description: Type.String(),
  /** The body of the agent's file, which describes its role. */
  agentDefinition: OptionalText,
  /** The task that this step hands to it. */
  prompt: Type.String(),
  ...agentOptions,
  /** These three name an agent that already exists, so no file is written for it. */
  builtInType: OptionalText,
  commandFilePath: OptionalText,
  pluginName: OptionalText,
  /** The name in the file at `commandFilePath`, by which Claude Code knows the agent. Default: the file's name. */
  agentName: OptionalText,
  commandScope: OptionalText,
  agentType: OptionalText,
});

const fileStemOf = (path: string): string => path.replace(/^.*[\\/]/s, '').replace(/\.md$/i, '');

export const subAgent = defineKind(SubAgent, {
  title: 'Sub-agent',
  summary: 'Hands a task to an agent with its own context',
  role: 'step',
  doesWork: true,
  startsAgent: true,
  defaults: () => ({ description: '', agentDefinition: '', prompt: '' }),
  libraryReference({ builtInType, commandFilePath: path, agentName, pluginName }, stepName) {
    // A built-in agent comes with Claude Code, so there is no file or plugin to look for.
    if (builtInType) return undefined;
    // Claude Code knows an agent by the name in its frontmatter, which older workflows did not store.
    const nameFromFile = path && (agentName || fileStemOf(path));
    if (pluginName) return { kind: 'agent', name: `${pluginName}:${nameFromFile || stepName}`, path };
    // With no file and no plugin, the workflow defines the agent itself.
    return nameFromFile ? { kind: 'agent', name: nameFromFile, path } : undefined;
  },
  subject: (data) => data.description,
  gist: (data) => data.description || data.prompt || data.agentDefinition,
  mapText: (data, change) => mapFields(data, ['agentDefinition', 'prompt'], change),
  *check(data) {
    if ([data.prompt, data.agentDefinition, data.commandFilePath].every(isBlank)) yield finding('AGENT_EMPTY');
  },
});

const SubAgentFlow = Type.Object({
  label: OptionalText,
  subAgentFlowId: Type.String(),
  description: OptionalText,
  ...agentOptions,
});

export const subAgentFlow = defineKind(SubAgentFlow, {
  title: 'Sub-agent flow',
  summary: 'Runs a flow of its own inside a sub-agent',
  role: 'step',
  doesWork: true,
  startsAgent: true,
  defaults: () => ({ subAgentFlowId: '' }),
  subFlowId: (data) => data.subAgentFlowId,
  gist: (data) => data.description,
});
