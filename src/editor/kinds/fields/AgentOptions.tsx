import type { ReactNode } from 'react';
import type { DataOf } from '../../../workflow/kinds/index.ts';
import { Checkbox, Disclosure, Field, FieldRow, TextInput } from '../../ui/Field.tsx';
import { ChoiceField } from './ChoiceField.tsx';
import { ModelField } from './ModelField.tsx';

type Options = Pick<DataOf<'subAgent'>, 'model' | 'tools' | 'color' | 'memory'>;

const COLOURS = {
  '': 'None',
  red: 'Red',
  blue: 'Blue',
  green: 'Green',
  yellow: 'Yellow',
  purple: 'Purple',
  orange: 'Orange',
  pink: 'Pink',
  cyan: 'Cyan',
};
const MEMORY = { '': 'None', project: 'Project', local: 'Local', user: 'User' };

export function AgentOptions({ data, set }: { data: Options; set(patch: Options): void }): ReactNode {
  // Empty text gives the agent no tools, and `undefined` gives it all. So a field left blank is stored as `undefined`.
  const hasNoTools = data.tools === '';
  return (
    <Disclosure title="Model, tools and memory">
      <ModelField value={data.model} onChange={(model) => set({ model })} />
      {!hasNoTools && (
        <Field label="Tools" hint="The only tools that it may use. Empty: all.">
          <TextInput
            mono
            placeholder="Read, Grep, Glob"
            value={data.tools ?? ''}
            onChange={({ target }) => set({ tools: target.value.trim() ? target.value : undefined })}
          />
        </Field>
      )}
      <Checkbox
        label="Give it no tools"
        checked={hasNoTools}
        onChange={({ target }) => set({ tools: target.checked ? '' : undefined })}
      />
      <FieldRow>
        <ChoiceField label="Memory" choices={MEMORY} value={data.memory} onChange={(memory) => set({ memory })} />
        <ChoiceField label="Colour" choices={COLOURS} value={data.color} onChange={(color) => set({ color })} />
      </FieldRow>
    </Disclosure>
  );
}
