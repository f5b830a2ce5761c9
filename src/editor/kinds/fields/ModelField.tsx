import type { ReactNode } from 'react';
import { ChoiceField } from './ChoiceField.tsx';

const MODELS = {
  '': 'Default',
  inherit: 'Same as the chat',
  sonnet: 'Sonnet',
  opus: 'Opus',
  haiku: 'Haiku',
  fable: 'Fable',
};

export function ModelField(props: { value: string | undefined; onChange(model: string | undefined): void }): ReactNode {
  return <ChoiceField label="Model" choices={MODELS} {...props} />;
}
