import type { ReactNode } from 'react';
import { Field, TextInput } from '../../ui/Field.tsx';

function parseLine(line: string): { name: string; value: string } {
  const match = /^(?<name>.+?): (?<value>.*)$/s.exec(line);
  return { name: match?.groups?.name ?? line, value: match?.groups?.value ?? '' };
}

const toLine = (name: string, value: string): string => (value ? `${name}: ${value}` : name);

/** The inputs of a plugin's hook. Each is a line: `name`, or `name: value`. */
export function HookParameters({ lines, onChange }: { lines: string[]; onChange(lines: string[]): void }): ReactNode {
  return lines.map((line, index) => {
    const { name, value } = parseLine(line);
    return (
      <Field key={name} label={name}>
        <TextInput
          mono
          value={value}
          placeholder="The agent decides"
          onChange={({ target }) => onChange(lines.with(index, toLine(name, target.value)))}
        />
      </Field>
    );
  });
}
