import { Plus } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { patched } from '../../../workflow/values.ts';
import { Button } from '../../ui/Button.tsx';
import styles from './form.module.css';
import { memberSchema, propertiesOf, requiredOf, type Schema } from './shapes.ts';
import { useEnclosingForm } from './use-form.ts';
import { ValueField } from './ValueField.tsx';
import { ownValue, startingValue } from './values.ts';

interface ObjectFieldsProps {
  schema: Schema;
  path: string[];
  values: Schema;
  onChange(values: Schema): void;
  /** Default: all of them. */
  names?: string[];
}

/** A value that the schema does not name is listed too, so that nothing is sent unseen. */
export function fieldNames(schema: Schema, values: Schema): { required: string[]; optional: string[] } {
  const required = requiredOf(schema);
  const names = [...new Set([...Object.keys(propertiesOf(schema)), ...required, ...Object.keys(values)])];
  return {
    required: names.filter((name) => required.includes(name)),
    optional: names.filter((name) => !required.includes(name)),
  };
}

export function ObjectFields({ schema, path, values, onChange, names }: ObjectFieldsProps): ReactNode {
  const { required, optional } = fieldNames(schema, values);
  return (names ?? [...required, ...optional]).map((name) => (
    <ValueField
      key={name}
      name={name}
      path={[...path, name]}
      schema={memberSchema(schema, name)}
      value={ownValue(values, name)}
      required={required.includes(name)}
      onChange={(value) => onChange(patched(values, { [name]: value }))}
    />
  ));
}

interface ListItemsProps {
  name: string;
  schema: Schema;
  path: string[];
  items?: unknown[];
  placeholder: string;
  onChange(items: unknown[] | undefined): void;
}

export function ListItems({ name, schema, path, items, placeholder, onChange }: ListItemsProps): ReactNode {
  const { root } = useEnclosingForm();
  const element = useRef<HTMLDivElement>(null);
  // Items are keyed by position, so a removal starts their fields afresh.
  const [removals, setRemovals] = useState(0);
  const list = items ?? [];
  const next = memberSchema(schema, list.length);
  const isFull = next === false || list.length >= Number(schema.maxItems ?? Infinity);

  function add(): void {
    flushSync(() => onChange([...list, startingValue(next, root)]));
    element.current?.children[list.length]?.querySelector<HTMLElement>('textarea, select, button')?.focus();
  }

  function remove(index: number): void {
    flushSync(() => {
      setRemovals(removals + 1);
      onChange(list.length > 1 ? list.toSpliced(index, 1) : undefined);
    });
    element.current?.lastElementChild?.querySelector('button')?.focus();
  }

  return (
    <div ref={element} className={list.length > 0 ? styles.members : undefined}>
      {list.map((item, index) => (
        <ValueField
          key={`${removals}-${index}`}
          name={`${name} ${index + 1}`}
          path={[...path, String(index)]}
          schema={memberSchema(schema, index)}
          value={item}
          required
          onChange={(value) => onChange(list.with(index, value))}
          onRemove={() => remove(index)}
        />
      ))}
      <div className={styles.add}>
        <Button size="small" icon={Plus} aria-label={`Add item to ${name}`} disabled={isFull} onClick={add}>
          Add item
        </Button>
        {list.length === 0 && (items ? '[] (empty list)' : placeholder)}
      </div>
    </div>
  );
}
