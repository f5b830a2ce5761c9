import type { ReactNode } from 'react';
import { Checkbox, Field, FieldRow, TextInput } from '../../ui/Field.tsx';
import { ChoiceField } from '../fields/ChoiceField.tsx';
import { StepText } from '../fields/StepText.tsx';
import type { FormProps } from './form.ts';

const EFFORTS = { '': 'Default', low: 'Low', medium: 'Medium', high: 'High' };
const SANDBOXES = {
  '': 'Default',
  'read-only': 'Read only',
  'workspace-write': 'Write in the workspace',
  'danger-full-access': 'Full access',
};

export function CodexForm({ node: { data }, set }: FormProps<'codex'>): ReactNode {
  const generated = data.promptMode === 'ai-generated';
  return (
    <>
      <StepText
        label={generated ? 'Guidance for the prompt' : 'Prompt'}
        value={data.prompt}
        onChange={(prompt) => set({ prompt })}
      />
      <Checkbox
        label="Let the agent write the prompt"
        checked={generated}
        onChange={({ target }) => set({ promptMode: target.checked ? 'ai-generated' : 'fixed' }, 'click')}
      />
      <FieldRow>
        <Field label="Model">
          <TextInput
            placeholder="Default"
            value={data.model ?? ''}
            onChange={({ target }) => set({ model: target.value || undefined })}
          />
        </Field>
        <ChoiceField
          label="Reasoning"
          choices={EFFORTS}
          value={data.reasoningEffort}
          onChange={(reasoningEffort) => set({ reasoningEffort })}
        />
      </FieldRow>
      <ChoiceField label="Sandbox" choices={SANDBOXES} value={data.sandbox} onChange={(sandbox) => set({ sandbox })} />
      <Checkbox
        label="Run outside a git repository too"
        checked={Boolean(data.skipGitRepoCheck)}
        onChange={({ target }) => set({ skipGitRepoCheck: target.checked }, 'click')}
      />
    </>
  );
}
