import { type ComponentProps, type ReactNode, useId, useState } from 'react';
import { asText } from '../../../workflow/mcp/arguments/fill.ts';
import type { Shape } from '../../../workflow/mcp/arguments/shapes.ts';
import { parseJson } from '../../../workflow/mcp/arguments/values.ts';
import { exactNumber, findInexactNumeral, keepingDigits, tooManyDigitsMessage } from '../../../workflow/numbers.ts';
import { isRecord, isSameJson } from '../../../workflow/values.ts';
import { VariableInput } from '../../text/VariableInput.tsx';
import { Button } from '../../ui/Button.tsx';
import { FieldNote, Select } from '../../ui/Field.tsx';
import { useSettledValue } from '../typing.ts';
import styles from './form.module.css';
import { useBlocker, useEnclosingForm } from './use-form.ts';

interface InputProps extends Pick<ComponentProps<'textarea'>, 'placeholder' | 'aria-required' | 'aria-label'> {
  value: unknown;
  onChange(value: unknown): void;
}

const NO_VARIABLES = (): [] => [];
const UNPARSED = Symbol('unparsed');
const NOT_CHOSEN = -1;

function textOf(value: unknown): string {
  if (value === undefined || value === null) return '';
  return asText(value);
}

/** A text input. Clearing it unsets the value. To send empty text, the user presses "Set to empty". */
export function TextValue({ value, onChange, ...rest }: InputProps): ReactNode {
  const { variables = NO_VARIABLES } = useEnclosingForm();
  return (
    <VariableInput
      {...rest}
      rows={1}
      value={textOf(value)}
      variables={variables}
      onChange={(text) => onChange(text || undefined)}
    />
  );
}

/** Text that is not a number, or that would be rounded, stays text, so that validation reports it. */
function toNumber(typed: string): unknown {
  const text = typed.trim();
  return exactNumber(text) ?? (text || undefined);
}

function NumberValue({ value, onChange, ...rest }: InputProps): ReactNode {
  const [typed, setTyped] = useState('');
  // The typed text stays while it means the same value, so that "1.0" does not turn into "1" on the way to "1.05".
  const shown = toNumber(typed) === value ? typed : value;
  return (
    <TextValue
      {...rest}
      value={shown}
      onChange={(text = '') => {
        const line = String(text).replace(/\n/g, '');
        setTyped(line);
        onChange(toNumber(line));
      }}
    />
  );
}

function ChoiceValue({ shape, value, onChange, placeholder, ...rest }: InputProps & { shape: Shape }): ReactNode {
  const index = shape.options.findIndex((option) => isSameJson(option.value, value));
  const isChosen = index !== NOT_CHOSEN;
  const text = textOf(value);
  const isUnknownValue = !isChosen && text !== '';
  const notChosenLabel = isUnknownValue ? `${text} (not a choice)` : placeholder || 'Choose…';

  function choose(position: number): void {
    if (position === NOT_CHOSEN) onChange(undefined);
    else onChange(shape.options[position]?.value);
  }

  return (
    <Select
      {...rest}
      className={isChosen ? undefined : styles.unset}
      value={index}
      onChange={({ target }) => choose(Number(target.value))}
    >
      <option value={NOT_CHOSEN}>{notChosenLabel}</option>
      {shape.options.map(({ label }, position) => (
        <option key={position} value={position}>
          {label}
        </option>
      ))}
    </Select>
  );
}

interface TypedJson {
  text: string;
  /** The field's value while this text is shown. */
  value: unknown;
  /** Why the text cannot be used. */
  error?: string;
}

/**
 * Parses `text`. Blank text clears the value. Text that is not JSON, or not an object if one is needed, gives an error,
 * and the value stays `current`. A number with too many digits gives an error too, but the new value is used.
 */
function parseTypedJson(text: string, current: unknown, needsObject: boolean): TypedJson {
  if (!text.trim()) return { text, value: needsObject ? {} : undefined };
  // A number that would be rounded is parsed as text, so that the value has all of its digits.
  const value = parseJson(keepingDigits(text), UNPARSED);
  if (value === UNPARSED || (needsObject && !isRecord(value))) {
    const expected = needsObject ? 'a JSON object' : 'JSON';
    return {
      text,
      value: current,
      error: `This is not ${expected} yet. Names, text and variables go in double quotes.`,
    };
  }
  const longNumber = findInexactNumeral(text);
  const error = longNumber && `${tooManyDigitsMessage(longNumber)} Put it in quotes, if the tool takes text.`;
  return { text, value, error };
}

function jsonTextOf(value: unknown): string {
  return value === undefined ? '' : JSON.stringify(value, null, 2);
}

/** Shows the value as editable JSON. Invalid text blocks the form until it is corrected or discarded. */
export function JsonValue({
  value,
  onChange,
  needsObject = false,
  ...rest
}: InputProps & { needsObject?: boolean }): ReactNode {
  const { variables = NO_VARIABLES } = useEnclosingForm();
  const errorId = useId();
  const [typed, setTyped] = useState<TypedJson>();
  const isInvalid = typed?.error !== undefined;
  useBlocker(isInvalid ? 'Correct the JSON.' : undefined);

  const wasChangedElsewhere = typed && !isInvalid && !isSameJson(typed.value, value);
  if (wasChangedElsewhere) setTyped(undefined);

  // The error appears only when typing pauses, but goes as soon as the text is valid.
  const wasInvalidAtLastPause = useSettledValue(isInvalid);
  const showsError = isInvalid && wasInvalidAtLastPause;

  function changeText(text: string): void {
    const next = parseTypedJson(text, value, needsObject);
    setTyped(next);
    if (next.value !== value) onChange(next.value);
  }

  return (
    <div className={styles.json}>
      <VariableInput
        {...rest}
        {...(showsError && { 'aria-invalid': true, 'aria-describedby': errorId })}
        mono
        value={typed?.text ?? jsonTextOf(value)}
        variables={variables}
        onChange={changeText}
      />
      {showsError && (
        <>
          <FieldNote id={errorId} error={typed.error} />
          <div>
            <Button size="small" onClick={() => setTyped(undefined)}>
              Discard this text
            </Button>
          </div>
        </>
      )}
    </div>
  );
}

/** The control for a shape. Objects and lists get here only if their value has the wrong type, and show as JSON. */
export function ShapeValue({ shape, ...input }: InputProps & { shape: Shape }): ReactNode {
  if (shape.kind === 'text') return <TextValue {...input} />;
  if (shape.kind === 'number') return <NumberValue {...input} />;
  return shape.kind === 'choice' ? <ChoiceValue {...input} shape={shape} /> : <JsonValue {...input} />;
}
