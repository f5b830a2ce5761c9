import type { ReactNode } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';

/** The inputs of a plugin's hook. Each is a line: `name`, or `name: value`. */
export function HookParameters({ lines, onChange }: { lines: string[]; onChange(lines: string[]): void }): ReactNode {
  return lines.map((line, index) => {
    const [, name = line, value = ''] = /^(.+?): (.*)$/s.exec(line) ?? [];
    return (
      <Field key={name} label={name}>
        <TextInput
          mono
          value={value}
          placeholder="The agent decides"
          onChange={({ target }) => onChange(lines.with(index, target.value ? `${name}: ${target.value}` : name))}
        />
      </Field>
    );
  });
}
