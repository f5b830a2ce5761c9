import type { KeyboardEvent, ReactNode } from 'react';
import { Field, TextArea } from '../../ui/Field.tsx';
import type { Samples } from './samples.ts';

interface SampleFieldsProps {
  samples: Samples;
  onKeyDown?(event: KeyboardEvent): void;
}

/** A field for each variable whose value only a real run would know. */
export function SampleFields({ samples, onKeyDown }: SampleFieldsProps): ReactNode {
  return samples.fields.map(({ path, text }) => (
    <Field key={path} label={`Sample for {{${path}}}`}>
      <TextArea
        rows={1}
        value={text}
        onChange={({ target }) => samples.set(path, target.value)}
        onKeyDown={onKeyDown}
      />
    </Field>
  ));
}
