import type { ReactNode } from 'react';
import { Checkbox, Field, TextInput } from '../../ui/Field.tsx';
import { ChoiceField } from '../fields/ChoiceField.tsx';
import { StepText } from '../fields/StepText.tsx';
import { useLibrary } from '../use-library.ts';
import type { FormProps } from './form.ts';

const NO_SKILLS_HINT = 'Skills in .claude/skills, here or in your home folder, and in your plugins are listed here.';
/** A patch that clears what was stored about the previous skill. */
const CLEAR_SKILL_DETAILS = { description: undefined, skillPath: undefined, scope: undefined, pluginName: undefined };

export function SkillForm({ node: { data }, set }: FormProps<'skill'>): ReactNode {
  const { skills } = useLibrary();
  const byPath = skills.find(({ path }) => path === data.skillPath);
  // A skill that was typed by name has no path, and a path from another computer may not exist here.
  const listed = byPath ?? skills.find(({ name }) => name === data.name);
  const choices = {
    '': 'Another, by name',
    ...Object.fromEntries(skills.map(({ path, name, scope }) => [path, `${name} (${scope})`])),
  };
  const emptyLibraryHint = skills.length === 0 ? NO_SKILLS_HINT : undefined;

  /** `skillPath` is undefined for "Another, by name", which empties the name. */
  function pick(skillPath: string | undefined): void {
    const { name = '', description, scope } = skills.find(({ path }) => path === skillPath) ?? {};
    set({ ...CLEAR_SKILL_DETAILS, name, description, scope, skillPath }, 'click');
  }

  return (
    <>
      {skills.length > 0 && <ChoiceField label="Your skills" choices={choices} value={listed?.path} onChange={pick} />}
      <Field label="Skill name" hint={data.description || emptyLibraryHint}>
        <TextInput
          mono
          placeholder="code-review"
          value={data.name}
          onChange={({ target }) => set({ ...CLEAR_SKILL_DETAILS, name: target.value })}
        />
      </Field>
      <StepText
        label="Instructions"
        value={data.executionPrompt}
        onChange={(executionPrompt) => set({ executionPrompt })}
      />
      <Checkbox
        label="Only load it"
        hint="Its text becomes background knowledge, and is not carried out."
        checked={data.executionMode === 'load'}
        onChange={({ target }) => set({ executionMode: target.checked ? 'load' : 'execute' }, 'click')}
      />
    </>
  );
}
