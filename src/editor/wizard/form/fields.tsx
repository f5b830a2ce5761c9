import { Plus } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import {
  memberSchema,
  propertiesOf,
  requiredOf,
  type Schema,
  type Shape,
  shapesOf,
} from '../../../workflow/mcp/arguments/shapes.ts';
import { affinity, ownValue, prefilled, startingValue } from '../../../workflow/mcp/arguments/values.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { excerpt, isRecord, isSameJson, patched } from '../../../workflow/values.ts';
import { Button } from '../../ui/Button.tsx';
import { Field, FieldNote } from '../../ui/Field.tsx';
import { unknownVariable, useSettledValue } from '../typing.ts';
import { FORMAT_EXAMPLES, textAdvice } from './advice.ts';
import { FieldTools } from './FieldTools.tsx';
import styles from './form.module.css';
import { ShapeValue, TextValue } from './inputs.tsx';
import { useField } from './use-field.ts';
import { type Form, fieldLabel, useEnclosingForm } from './use-form.ts';
import type { ShapeChoice } from './use-shape.ts';

interface ValueFieldProps {
  name: string;
  path: string[];
  schema: unknown;
  value: unknown;
  required: boolean;
  /** It is nested in a field that allows several shapes. */
  isInUnion?: boolean;
  /** `undefined` unsets the value. */
  onChange(value: unknown): void;
  /** Given for a list's item. */
  onRemove?(): void;
}

const MAX_HINT_LENGTH = 400;

function placeholderOf({ kind, schema }: Shape, value: unknown, required: boolean): string {
  if (value === null) return 'null';
  if (value === '') return '"" (empty text)';
  const isJsonObject = kind === 'json' && schema.type === 'object';
  const example = isJsonObject ? '{"name": "value"}' : FORMAT_EXAMPLES[String(schema.format)];
  if (required) return example ? `Like ${example}` : '';
  return 'default' in schema ? `Not set (default: ${excerpt(JSON.stringify(schema.default), 60)})` : 'Not set';
}

/** Schema generators write the largest safe integer where they mean no limit. */
const isRealLimit = (limit: unknown): boolean => typeof limit === 'number' && Math.abs(limit) < Number.MAX_SAFE_INTEGER;

/** The words that follow a number's type, such as ", 1 to 10". They are empty if it has no limits. */
function rangeOf({ schema: { minimum, maximum } }: Shape): string {
  const hasMinimum = isRealLimit(minimum);
  const hasMaximum = isRealLimit(maximum);
  if (hasMinimum && hasMaximum) return `, ${minimum} to ${maximum}`;
  if (hasMinimum) return `, from ${minimum}`;
  return hasMaximum ? `, up to ${maximum}` : '';
}

/** The message of the first issue at a field's path, preceded by the name of the member that it is about, if any. */
function issueTextAt(path: string[], issues: Form['shown'], isGroup: boolean): string | undefined {
  // A JSON field has no nested fields, so it also shows the errors of its members.
  const issue = issues.find((one) => {
    const comparedPath = isGroup ? one.path : one.path.slice(0, path.length);
    return isSameJson(comparedPath, path);
  });
  if (!issue) return undefined;
  const member = issue.path.slice(path.length).join('.');
  return [member, issue.message].filter(Boolean).join(': ');
}

/** The hint and the error under a field. Both wait until typing has paused. */
function useNotes(
  { path, value }: ValueFieldProps,
  { shape, shapeError }: ShapeChoice,
  isGroup: boolean,
): { hint: ReactNode; error?: string } {
  const { shown, variables } = useEnclosingForm();
  const isSettled = useSettledValue(value) === value;
  const issueText = issueTextAt(path, shown, isGroup);
  const error = isSettled && shapeError ? shapeError : issueText;
  let advice: string | undefined;
  if (typeof value === 'string') {
    if (variables) advice = unknownVariable(value, variables);
    if (!advice && isSettled && shape) advice = textAdvice(shape, value);
  }
  const description = shape?.schema.description;
  const about = typeof description === 'string' && excerpt(revealHidden(description), MAX_HINT_LENGTH);
  return { hint: advice ? <span className={styles.advice}>{advice}</span> : about, error };
}

/** One value of any schema. It is unset, null, a variable, or of one of the schema's shapes. */
function ValueField(props: ValueFieldProps): ReactNode {
  const { name, path, schema, value, required, isInUnion = false, onChange, onRemove } = props;
  const { root, variables } = useEnclosingForm();
  const field = useField(schema, value, isInUnion, onChange);
  const { shapes, shape, isVariable, change, set } = field;
  const isGroup = !isVariable && (shape?.kind === 'object' || shape?.kind === 'array');
  const notes = useNotes(props, field, isGroup);
  if (!shape) return null;

  const hasWrongType = value !== undefined && value !== null && affinity(shape, value, root) === 0;
  const label = revealHidden(fieldLabel(name, shape, variables !== undefined));
  // Top-level fields are already listed under Required or Optional.
  const isRequiredMember = required && path.length > 1 && !onRemove;
  const heading = (
    <>
      <span className={variables && styles.name}>{label}</span>
      <span className={styles.type} aria-hidden>
        {shapes.length === 1 && shape.label + rangeOf(shape)}
        {isRequiredMember && <b>required</b>}
      </span>
    </>
  );
  const placeholder = placeholderOf(shape, value, required);
  const nestedProps = { path, schema: shape.schema, isInUnion: isInUnion || shapes.length > 1, onChange: change };
  const inputProps = { value: field.shown, onChange: change, placeholder, 'aria-required': required };

  function groupContent({ kind, schema: groupSchema }: Shape): ReactNode {
    if (kind === 'array') {
      const items = Array.isArray(value) ? value : undefined;
      return <ListItems {...nestedProps} name={label} placeholder={placeholder} items={items} />;
    }
    if (isRecord(value)) {
      return (
        <div className={styles.members}>
          <ObjectFields {...nestedProps} values={value} />
        </div>
      );
    }
    return (
      <div className={styles.add}>
        <Button size="small" aria-label={`Fill in ${label}`} onClick={() => set(prefilled(groupSchema, root))}>
          Fill in
        </Button>
        {placeholder}
      </div>
    );
  }

  return (
    <div ref={field.element} className={styles.field}>
      {isGroup && !hasWrongType ? (
        <fieldset className={styles.group}>
          <legend>{heading}</legend>
          <FieldNote {...notes} />
          {groupContent(shape)}
        </fieldset>
      ) : (
        <Field label={heading} {...notes}>
          {isVariable ? (
            <TextValue {...inputProps} placeholder="{{inputs.name}}" />
          ) : (
            <ShapeValue {...inputProps} shape={shape} />
          )}
        </Field>
      )}
      <FieldTools
        label={label}
        value={value}
        shapes={shapes}
        shape={shape}
        required={required}
        isVariable={isVariable}
        onRemove={onRemove}
        isNullable={shapesOf(schema, root).some(({ kind }) => kind === 'null')}
        onSet={set}
        onPickShape={field.pick}
        onToggleVariable={variables && field.toggleVariable}
      />
    </div>
  );
}

interface ObjectFieldsProps {
  schema: Schema;
  path: string[];
  values: Schema;
  onChange(values: Schema): void;
  isInUnion?: boolean;
  /** Default: all of them. */
  names?: string[];
}

/** The names of an object's fields. A value that the schema does not name is listed too, since it is also sent. */
export function fieldNames(schema: Schema, values: Schema): { required: string[]; optional: string[] } {
  const required = requiredOf(schema);
  const names = [...new Set([...Object.keys(propertiesOf(schema)), ...required, ...Object.keys(values)])];
  return {
    required: names.filter((name) => required.includes(name)),
    optional: names.filter((name) => !required.includes(name)),
  };
}

export function ObjectFields({ schema, path, values, isInUnion, onChange, names }: ObjectFieldsProps): ReactNode {
  const { required, optional } = fieldNames(schema, values);
  return (names ?? [...required, ...optional]).map((name) => (
    <ValueField
      key={name}
      name={name}
      path={[...path, name]}
      schema={memberSchema(schema, name)}
      value={ownValue(values, name)}
      required={required.includes(name)}
      isInUnion={isInUnion}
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
  isInUnion: boolean;
  onChange(items: unknown[] | undefined): void;
}

function ListItems({ name, schema, path, items, placeholder, isInUnion, onChange }: ListItemsProps): ReactNode {
  const { root } = useEnclosingForm();
  const element = useRef<HTMLDivElement>(null);
  // Items are keyed by position, so their fields must be remounted after a removal.
  const [removals, setRemovals] = useState(0);
  const list = items ?? [];
  // The schema `false` allows no value at all.
  const nextItemSchema = memberSchema(schema, list.length);
  const isFull = nextItemSchema === false || list.length >= Number(schema.maxItems ?? Infinity);

  /** Adds an item, and focuses its first control. */
  function add(): void {
    flushSync(() => onChange([...list, startingValue(nextItemSchema, root)]));
    element.current?.children[list.length]?.querySelector<HTMLElement>('textarea, select, button')?.focus();
  }

  /** Removes an item, and focuses "Add item". Removing the only item unsets the list. */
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
          isInUnion={isInUnion}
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
