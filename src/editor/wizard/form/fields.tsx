import { Plus } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import type { Issue } from '../../../workflow/mcp/arguments/fields.ts';
import {
  memberSchema,
  propertiesOf,
  requiredOf,
  type Schema,
  type Shape,
  shapesOf,
} from '../../../workflow/mcp/arguments/shapes.ts';
import { prefilled, startingValue } from '../../../workflow/mcp/arguments/starting-values.ts';
import { ownValue } from '../../../workflow/mcp/arguments/values.ts';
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
import { fieldLabel, useEnclosingForm } from './use-form.ts';
import type { ShapeChoice } from './use-shape.ts';

interface ValueFieldProps {
  name: string;
  path: string[];
  schema: unknown;
  value: unknown;
  required: boolean;
  /** It is nested in a field that allows several shapes. */
  parentHasSeveralShapes?: boolean;
  /** `undefined` unsets the value. */
  onChange(value: unknown): void;
  /** Given for a list's item. */
  onRemove?(): void;
}

const MAX_HINT_LENGTH = 400;
const MAX_DEFAULT_LENGTH = 60;

function placeholderOf({ kind, schema }: Shape, value: unknown, required: boolean): string {
  if (value === null) return 'null';
  if (value === '') return '"" (empty text)';
  const isJsonObject = kind === 'json' && schema.type === 'object';
  const example = isJsonObject ? '{"name": "value"}' : FORMAT_EXAMPLES[String(schema.format)];
  if (required) return example ? `Like ${example}` : '';
  if (!('default' in schema)) return 'Not set';
  return `Not set (default: ${excerpt(JSON.stringify(schema.default), MAX_DEFAULT_LENGTH)})`;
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

/** The first error of the field at `path`. If it is about a member of the value, the member's name comes first. */
function errorTextAt(path: string[], errors: Issue[], isGroup: boolean): string | undefined {
  const isAtField = (error: Issue): boolean => isSameJson(error.path, path);
  const isAtOrInField = (error: Issue): boolean => isSameJson(error.path.slice(0, path.length), path);
  // A group's members have fields that show their own errors. A JSON field has none, so it shows those errors.
  const error = errors.find(isGroup ? isAtField : isAtOrInField);
  if (!error) return undefined;
  const memberName = error.path.slice(path.length).join('.');
  return memberName ? `${memberName}: ${error.message}` : error.message;
}

function descriptionOf(shape: Shape | undefined): string | undefined {
  const description = shape?.schema.description;
  return typeof description === 'string' ? excerpt(revealHidden(description), MAX_HINT_LENGTH) : undefined;
}

/** The hint and the error under a field. The hint is advice on the typed text, or else the schema's description. */
function useNotes(
  { path, value }: ValueFieldProps,
  { shape, shapeError }: ShapeChoice,
  isGroup: boolean,
): { hint?: ReactNode; error?: string } {
  const { shownErrors, variables } = useEnclosingForm();
  const hasTypingPaused = useSettledValue(value) === value;
  // Half-typed text is often wrong only for the moment, so `shapeError` and `textAdvice` wait for a pause in typing.
  const error = hasTypingPaused && shapeError ? shapeError : errorTextAt(path, shownErrors, isGroup);

  function adviceOn(text: string): string | undefined {
    const variableAdvice = variables && unknownVariable(text, variables);
    if (variableAdvice) return variableAdvice;
    return hasTypingPaused && shape ? textAdvice(shape, text) : undefined;
  }

  const advice = typeof value === 'string' && adviceOn(value);
  const hint = advice ? <span className={styles.advice}>{advice}</span> : descriptionOf(shape);
  return { error, hint };
}

interface FieldHeadingProps {
  label: string;
  shapes: Shape[];
  showsRequired: boolean;
}

function FieldHeading({ label, shapes, showsRequired }: FieldHeadingProps): ReactNode {
  const { isAuthoring } = useEnclosingForm();
  // If there are several shapes, the list in `FieldTools` shows the chosen one.
  const onlyShape = shapes.length === 1 ? shapes[0] : undefined;
  return (
    <>
      <span className={isAuthoring ? styles.name : undefined}>{label}</span>
      <span className={styles.type} aria-hidden>
        {onlyShape && onlyShape.label + rangeOf(onlyShape)}
        {showsRequired && <b>required</b>}
      </span>
    </>
  );
}

interface GroupMembersProps {
  label: string;
  path: string[];
  shape: Shape;
  value: unknown;
  placeholder: string;
  parentHasSeveralShapes: boolean;
  onChange(value: unknown): void;
  onFillIn(value: Schema): void;
}

/** The fields of a list's items or of an object's members. An object that is unset or null has a button instead. */
function GroupMembers(props: GroupMembersProps): ReactNode {
  const { label, path, shape, value, placeholder, parentHasSeveralShapes, onChange, onFillIn } = props;
  const { root } = useEnclosingForm();
  const sharedProps = { path, schema: shape.schema, parentHasSeveralShapes, onChange };
  if (shape.kind === 'array') {
    const items = Array.isArray(value) ? value : undefined;
    return <ListItems {...sharedProps} name={label} placeholder={placeholder} items={items} />;
  }
  if (isRecord(value)) {
    return (
      <div className={styles.members}>
        <ObjectFields {...sharedProps} values={value} />
      </div>
    );
  }
  return (
    <div className={styles.add}>
      <Button size="small" aria-label={`Fill in ${label}`} onClick={() => onFillIn(prefilled(shape.schema, root))}>
        Fill in
      </Button>
      {placeholder}
    </div>
  );
}

/** One value of any schema. It is unset, null, a variable, or of one of the schema's shapes. */
function ValueField(props: ValueFieldProps): ReactNode {
  const { name, path, schema, value, required, parentHasSeveralShapes = false, onChange, onRemove } = props;
  const { root, isAuthoring } = useEnclosingForm();
  const field = useField(schema, value, parentHasSeveralShapes, onChange);
  const { shapes, shape, hasVariableInput } = field;
  const isGroup = !hasVariableInput && (shape?.kind === 'object' || shape?.kind === 'array');
  const notes = useNotes(props, field, isGroup);
  // A schema such as `{"type": []}` has no shape, so there is no control to show.
  if (!shape) return null;

  const label = revealHidden(fieldLabel(name, shape, isAuthoring));
  const isTopLevel = path.length === 1;
  const isListItem = onRemove !== undefined;
  // Top-level fields are already listed under Required or Optional.
  const showsRequired = required && !isTopLevel && !isListItem;
  // A value of the wrong type, such as text where a list belongs, has no members to show. It gets a single field.
  const showsMembers = isGroup && !field.hasWrongType;
  const heading = <FieldHeading label={label} shapes={shapes} showsRequired={showsRequired} />;
  const placeholder = placeholderOf(shape, value, required);
  const inputProps = { value: field.shownValue, onChange: field.change, placeholder, 'aria-required': required };

  return (
    <div ref={field.element} className={styles.field}>
      {showsMembers ? (
        <fieldset className={styles.group}>
          <legend>{heading}</legend>
          <FieldNote {...notes} />
          <GroupMembers
            label={label}
            path={path}
            shape={shape}
            value={value}
            placeholder={placeholder}
            parentHasSeveralShapes={parentHasSeveralShapes || shapes.length > 1}
            onChange={field.change}
            onFillIn={field.changeAndFocus}
          />
        </fieldset>
      ) : (
        <Field label={heading} {...notes}>
          {hasVariableInput ? (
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
        hasVariableInput={hasVariableInput}
        controlTakesVariables={field.controlTakesVariables}
        onRemove={onRemove}
        isNullable={shapesOf(schema, root).some(({ kind }) => kind === 'null')}
        onSet={field.changeAndFocus}
        onPickShape={field.pickShape}
        onToggleVariable={isAuthoring ? field.toggleVariable : undefined}
      />
    </div>
  );
}

interface ObjectFieldsProps {
  schema: Schema;
  path: string[];
  values: Schema;
  onChange(values: Schema): void;
  parentHasSeveralShapes?: boolean;
  /** The fields to show. By default, all are shown. */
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

export function ObjectFields({
  schema,
  path,
  values,
  parentHasSeveralShapes,
  onChange,
  names,
}: ObjectFieldsProps): ReactNode {
  const { required, optional } = fieldNames(schema, values);
  return (names ?? [...required, ...optional]).map((name) => (
    <ValueField
      key={name}
      name={name}
      path={[...path, name]}
      schema={memberSchema(schema, name)}
      value={ownValue(values, name)}
      required={required.includes(name)}
      parentHasSeveralShapes={parentHasSeveralShapes}
      onChange={(value) => onChange(patched(values, { [name]: value }))}
    />
  ));
}

interface ListItemsProps {
  name: string;
  schema: Schema;
  path: string[];
  /** Undefined if the list is unset or null. */
  items?: unknown[];
  placeholder: string;
  parentHasSeveralShapes: boolean;
  onChange(items: unknown[] | undefined): void;
}

function ListItems({
  name,
  schema,
  path,
  items,
  placeholder,
  parentHasSeveralShapes,
  onChange,
}: ListItemsProps): ReactNode {
  const { root } = useEnclosingForm();
  const element = useRef<HTMLDivElement>(null);
  // Items are keyed by position, so their fields must be remounted after a removal.
  const [removals, setRemovals] = useState(0);
  const list = items ?? [];
  const textWithoutItems = items === undefined ? placeholder : '[] (empty list)';
  const nextItemSchema = memberSchema(schema, list.length);
  // The schema `false` allows no value at all.
  const isFull = nextItemSchema === false || list.length >= Number(schema.maxItems ?? Infinity);

  /** Adds an item, and focuses its first control. */
  function add(): void {
    flushSync(() => onChange([...list, startingValue(nextItemSchema, root)]));
    const newField = element.current?.children[list.length];
    newField?.querySelector<HTMLElement>('textarea, select, button')?.focus();
  }

  /** Removes an item, and focuses "Add item". Removing the only item unsets the list, as clearing text does. */
  function remove(index: number): void {
    flushSync(() => {
      setRemovals(removals + 1);
      onChange(list.length > 1 ? list.toSpliced(index, 1) : undefined);
    });
    const addRow = element.current?.lastElementChild;
    addRow?.querySelector('button')?.focus();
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
          parentHasSeveralShapes={parentHasSeveralShapes}
          onChange={(value) => onChange(list.with(index, value))}
          onRemove={() => remove(index)}
        />
      ))}
      <div className={styles.add}>
        <Button size="small" icon={Plus} aria-label={`Add item to ${name}`} disabled={isFull} onClick={add}>
          Add item
        </Button>
        {list.length === 0 && textWithoutItems}
      </div>
    </div>
  );
}
