import type { ReactNode } from 'react';
import type { DataOf } from '../../../workflow/kinds/index.ts';
import type { Library } from '../../../workflow/library.ts';
import { SecretNote } from '../../text/SecretNote.tsx';
import { Field, TextArea } from '../../ui/Field.tsx';
import { AgentOptions } from '../fields/AgentOptions.tsx';
import { ChoiceField } from '../fields/ChoiceField.tsx';
import { ModelField } from '../fields/ModelField.tsx';
import { StepText } from '../fields/StepText.tsx';
import { useLibrary } from '../use-library.ts';
import type { FormProps } from './form.ts';

const BUILT_IN = {
  'general-purpose': 'General purpose (built in)',
  explore: 'Explore (built in)',
  plan: 'Plan (built in)',
};

type SubAgentData = DataOf<'subAgent'>;

/** The built-in type, the file or the plugin of the agent that the step uses. A step that defines a new one has none. */
function existingAgentOf({ builtInType, commandFilePath, pluginName }: SubAgentData): string | undefined {
  return builtInType || commandFilePath || pluginName;
}

function systemPromptHint(data: SubAgentData): string {
  if (data.builtInType) return 'A built-in agent gets this with its task. Empty it to send the task alone.';
  if (existingAgentOf(data)) return 'Exported only for targets that do not have this agent.';
  return 'Who the agent is. It becomes a file in .claude/agents. A task alone needs none.';
}

/** `choice` is the path of an agent's file, the name of a built-in agent, or undefined for a new agent. */
function patchForChoice(
  choice: string | undefined,
  data: SubAgentData,
  agents: Library['agents'],
): Partial<SubAgentData> {
  const agent = agents.find(({ path }) => path === choice);
  const previous = agents.find(({ path }) => path === data.commandFilePath);
  // A description that the user wrote is kept. One that came from the previous agent's file is replaced.
  const hasOwnDescription = data.description && data.description !== previous?.description;
  return {
    builtInType: agent ? undefined : choice,
    commandFilePath: agent?.path,
    agentName: agent?.name,
    commandScope: agent?.scope,
    pluginName: undefined,
    // An empty system prompt is unset, which hides its field for an existing agent.
    agentDefinition: data.agentDefinition || undefined,
    description: hasOwnDescription ? data.description : (agent?.description ?? ''),
  };
}

export function SubAgentForm({ node: { data }, set }: FormProps<'subAgent'>): ReactNode {
  const { agents } = useLibrary();
  const existingAgent = existingAgentOf(data);
  const choices = {
    '': 'A new agent',
    ...BUILT_IN,
    ...Object.fromEntries(agents.map(({ path, name, scope }) => [path, `${name} (${scope})`])),
  };

  return (
    <>
      <StepText
        label="Task"
        placeholder="What should it do, and report back?"
        value={data.prompt}
        onChange={(prompt) => set({ prompt })}
      />
      <ChoiceField
        label="Agent"
        choices={choices}
        value={existingAgent}
        onChange={(choice) => set(patchForChoice(choice, data, agents), 'click')}
      />
      <Field label="Description">
        <TextArea
          rows={1}
          placeholder="Reviews code for security problems"
          value={data.description}
          onChange={({ target }) => set({ description: target.value })}
        />
        <SecretNote text={data.description} />
      </Field>
      {(!existingAgent || data.agentDefinition !== undefined) && (
        <StepText
          label="System prompt"
          hint={systemPromptHint(data)}
          value={data.agentDefinition}
          onChange={(agentDefinition) => set({ agentDefinition })}
        />
      )}
      {existingAgent ? (
        <ModelField value={data.model} onChange={(model) => set({ model })} />
      ) : (
        <AgentOptions data={data} set={set} />
      )}
    </>
  );
}
