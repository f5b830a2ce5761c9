import { Braces, Plus, X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import {
  isSameJson,
  memberSchema,
  propertiesOf,
  requiredOf,
  type Schema,
  type Shape,
  shapesOf,
} from '../../../workflow/mcp/arguments/shapes.ts';
import { affinity, ownValue, prefilled, startingValue } from '../../../workflow/mcp/arguments/values.ts';
import { excerpt, isRecord, patched } from '../../../workflow/values.ts';
import { wholeVariable } from '../../../workflow/variables.ts';
import { revealHidden } from '../../servers/display.ts';
import { Button } from '../../ui/Button.tsx';
import { Field, FieldNote } from '../../ui/Field.tsx';
import { unknownVariable, useSettledValue } from '../typing.ts';
import { FORMAT_EXAMPLES, textAdvice } from './advice.ts';
import styles from './form.module.css';
import { ChoiceValue, JsonValue, NumberValue, TextValue } from './inputs.tsx';
import { fieldLabel, useEnclosingForm } from './use-form.ts';
import { useShape } from './use-shape.ts';

interface ValueFieldProps {
  name: string;
  path: string[];
  schema: unknown;
  value: unknown;
  required: boolean;
  /** It lies within a field that has several shapes. */
  isInUnion?: boolean;
  /** `undefined` unsets the value. */
  onChange(value: unknown): void;
  /** Given for a list's item. */
  onRemove?(): void;
}

const MAX_HINT = 400;

function placeholderOf({ kind, schema }: Shape, value: unknown, required: boolean): string {
  if (value === null) return 'null';
  if (value === '') return '"" (empty text)';
  const example =
    kind === 'json' && schema.type === 'object' ? '{"name": "value"}' : FORMAT_EXAMPLES[String(schema.format)];
  if (required) return example ? `Like ${example}` : '';
  return 'default' in schema ? `Not set (default: ${excerpt(JSON.stringify(schema.default), 60)})` : 'Not set';
}

function rangeOf({ schema: { minimum, maximum } }: Shape): string {
  // Generators write 2^53 - 1 where they mean no limit.
  const [from, to] = [minimum, maximum].map((limit) => typeof limit === 'number' && Math.abs(limit) < 2 ** 53 - 1);
  return from && to ? `, ${minimum} to ${maximum}` : from ? `, from ${minimum}` : to ? `, up to ${maximum}` : '';
}

/** One value of any schema. It is unset, null, a variable, or of one of the schema's shapes. */
function ValueField({
  name,
  path,
  schema,
  value,
  required,
  isInUnion = false,
  onChange,
  onRemove,
}: ValueFieldProps): ReactNode {
  const { root, shown, variables } = useEnclosingForm();
  const element = useRef<HTMLDivElement>(null);
  const [wantsVariable, setWantsVariable] = useState(false);
  const { shapes, shape, fault, ...choice } = useShape(schema, value, isInUnion, onChange);
  const isSettled = useSettledValue(value) === value;
  if (!shape) return null;

  const isInline = shape.kind === 'text' || shape.kind === 'number';
  const holdsVariable =
    shape.kind === 'json'
      ? shape.schema.type === 'object' && wholeVariable(value) !== undefined
      : typeof value === 'string' && value.includes('{{');
  const isVariable =
    !isInline && (holdsVariable || (wantsVariable && (value === undefined || typeof value === 'string')));
  const isGroup = !isVariable && (shape.kind === 'object' || shape.kind === 'array');
  const isMisfit = value !== undefined && value !== null && affinity(shape, value, root) === 0;
  const empty = { text: '', array: [], json: {} }[shape.kind as string];
  const { description } = shape.schema;
  const label = revealHidden(fieldLabel(name, shape, variables !== undefined));

  function change(next: unknown): void {
    if (isVariable) setWantsVariable(true);
    choice.change(next);
  }

  /** For a button that may vanish when it is pressed. */
  function thenFocus(act: () => void): void {
    flushSync(act);
    const field = element.current;
    (
      field?.querySelector<HTMLElement>('textarea, select:not([data-shape])') ?? field?.querySelector('button')
    )?.focus();
  }

  function set(next: unknown): void {
    thenFocus(() => {
      setWantsVariable(false);
      choice.change(next);
    });
  }

  function toggleVariable(): void {
    thenFocus(() => {
      setWantsVariable(!isInline && !isVariable);
      if (shape?.kind !== 'text') choice.change(undefined);
    });
    // Typing the braces opens the completion list, and keeps the browser's own undo.
    if (!isVariable) document.execCommand?.('insertText', false, '{{');
  }

  function pickShape(index: number): void {
    setWantsVariable(false);
    choice.pick(index);
  }

  const tool = (text: ReactNode, purpose: string, act: () => void, pressed?: boolean): ReactNode => (
    <Button
      variant="ghost"
      size="small"
      title={purpose}
      className={typeof text === 'string' && !pressed ? styles.occasional : undefined}
      aria-label={`${purpose}: ${label}`}
      aria-pressed={pressed}
      onClick={act}
    >
      {text}
    </Button>
  );
  const tools = (
    <div className={styles.tools}>
      {shapes.length > 1 && (
        <select
          data-shape
          aria-label={`Kind of ${label}`}
          value={shapes.indexOf(shape)}
          onChange={({ target }) => pickShape(Number(target.value))}
        >
          {shapes.map((option, index) => (
            <option key={index} value={index}>
              {option.label}
            </option>
          ))}
        </select>
      )}
      {value === undefined &&
        empty !== undefined &&
        !isVariable &&
        tool('Set to empty', 'Set to empty', () => set(empty))}
      {shapesOf(schema, root).some(({ kind }) => kind === 'null') &&
        tool(
          value === null ? 'Null' : 'Set to null',
          'Set to null',
          () => set(value === null ? undefined : null),
          value === null,
        )}
      {value !== undefined && !onRemove && (!required || value === '') && tool('Unset', 'Unset', () => set(undefined))}
      {variables && tool(<Braces />, 'Use a variable', toggleVariable, isInline ? undefined : isVariable)}
      {onRemove && tool(<X />, 'Remove', onRemove)}
    </div>
  );
  const heading = (
    <>
      <span className={variables && styles.name}>{label}</span>
      <span className={styles.type} aria-hidden>
        {shapes.length === 1 && shape.label + rangeOf(shape)}
        {required && path.length > 1 && !onRemove && <b>required</b>}
      </span>
    </>
  );
  // JSON has no fields of its own, so it shows the faults within it.
  const depth = isGroup ? undefined : path.length;
  const issue = shown.find((one) => isSameJson(one.path.slice(0, depth), path));
  const error =
    (isSettled && fault) ||
    (issue && [issue.path.slice(path.length).join('.'), issue.message].filter(Boolean).join(': '));
  const advice =
    typeof value === 'string' &&
    ((variables && unknownVariable(value, variables)) || (isSettled && textAdvice(shape, value)));
  const about = typeof description === 'string' && excerpt(revealHidden(description), MAX_HINT);
  const hint = advice ? <span className={styles.advice}>{advice}</span> : about;
  const placeholder = placeholderOf(shape, value, required);
  const inner = { path, isInUnion: isInUnion || shapes.length > 1 };
  const input = { value: choice.shown, onChange: change, placeholder, 'aria-required': required };

  if (isGroup && !isMisfit) {
    return (
      <div ref={element} className={styles.field}>
        <fieldset className={styles.group}>
          <legend>{heading}</legend>
          <FieldNote hint={hint} error={error} />
          {shape.kind === 'array' ? (
            <ListItems
              {...{ ...inner, name: label, placeholder }}
              schema={shape.schema}
              items={Array.isArray(value) ? value : undefined}
              onChange={change}
            />
          ) : isRecord(value) ? (
            <div className={styles.members}>
              <ObjectFields {...inner} schema={shape.schema} values={value} onChange={change} />
            </div>
          ) : (
            <div className={styles.add}>
              <Button size="small" aria-label={`Fill in ${label}`} onClick={() => set(prefilled(shape.schema, root))}>
                Fill in
              </Button>
              {placeholder}
            </div>
          )}
        </fieldset>
        {tools}
      </div>
    );
  }
  return (
    <div ref={element} className={styles.field}>
      <Field label={heading} hint={hint} error={error}>
        {isVariable ? (
          <TextValue {...input} placeholder="{{inputs.name}}" />
        ) : shape.kind === 'text' ? (
          <TextValue {...input} />
        ) : shape.kind === 'number' ? (
          <NumberValue {...input} />
        ) : shape.kind === 'choice' ? (
          <ChoiceValue {...input} shape={shape} />
        ) : (
          <JsonValue {...input} />
        )}
      </Field>
      {tools}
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

/** A value that the schema does not name is listed too, so that nothing is sent unseen. */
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
