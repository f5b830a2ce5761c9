import { Braces, X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Shape } from '../../../workflow/mcp/arguments/shapes.ts';
import { Button } from '../../ui/Button.tsx';
import styles from './form.module.css';

interface FieldToolsProps {
  label: string;
  value: unknown;
  shapes: Shape[];
  shape: Shape;
  required: boolean;
  isNullable: boolean;
  hasVariableInput: boolean;
  controlTakesVariables: boolean;
  onSet(value: unknown): void;
  onPickShape(index: number): void;
  onToggleVariable?(): void;
  /** Given for a list's item. */
  onRemove?(): void;
}

interface ToolButtonProps {
  purpose: string;
  fieldLabel: string;
  isPressed?: boolean;
  onClick(): void;
  children: ReactNode;
}

/** What "Set to empty" sets. Returns undefined for a shape that has no empty value. */
function emptyValueOf({ kind }: Shape): unknown {
  if (kind === 'text') return '';
  if (kind === 'array') return [];
  return kind === 'json' ? {} : undefined;
}

function ToolButton({ purpose, fieldLabel, isPressed, onClick, children }: ToolButtonProps): ReactNode {
  // Buttons with words, such as "Unset", are rarely needed. They show only while the field is hovered or focused.
  const isRarelyNeeded = typeof children === 'string' && !isPressed;
  return (
    <Button
      variant="ghost"
      size="small"
      title={purpose}
      className={isRarelyNeeded ? styles.occasional : undefined}
      aria-label={`${purpose}: ${fieldLabel}`}
      aria-pressed={isPressed}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}

/** The controls at a field's top right. */
export function FieldTools(props: FieldToolsProps): ReactNode {
  const { label, value, shapes, shape, required, isNullable, hasVariableInput, controlTakesVariables } = props;
  const { onSet, onPickShape, onToggleVariable, onRemove } = props;
  const isUnset = value === undefined;
  const isNull = value === null;
  const isListItem = onRemove !== undefined;
  const emptyValue = emptyValueOf(shape);
  const canEmpty = isUnset && !hasVariableInput && emptyValue !== undefined;
  // Empty text cannot be cleared by hand, so it gets "Unset" even in a required field.
  const canUnset = !isUnset && !isListItem && (!required || value === '');
  // Where variables are typed inline, the button only starts one, so it has no pressed state.
  const isVariablePressed = controlTakesVariables ? undefined : hasVariableInput;

  return (
    <div className={styles.tools}>
      {shapes.length > 1 && (
        <select
          data-shape
          aria-label={`Kind of ${label}`}
          value={shapes.indexOf(shape)}
          onChange={({ target }) => onPickShape(Number(target.value))}
        >
          {shapes.map((option, index) => (
            <option key={index} value={index}>
              {option.label}
            </option>
          ))}
        </select>
      )}
      {canEmpty && (
        <ToolButton purpose="Set to empty" fieldLabel={label} onClick={() => onSet(emptyValue)}>
          Set to empty
        </ToolButton>
      )}
      {isNullable && (
        <ToolButton
          purpose="Set to null"
          fieldLabel={label}
          isPressed={isNull}
          onClick={() => onSet(isNull ? undefined : null)}
        >
          {isNull ? 'Null' : 'Set to null'}
        </ToolButton>
      )}
      {canUnset && (
        <ToolButton purpose="Unset" fieldLabel={label} onClick={() => onSet(undefined)}>
          Unset
        </ToolButton>
      )}
      {onToggleVariable && (
        <ToolButton
          purpose="Use a variable"
          fieldLabel={label}
          isPressed={isVariablePressed}
          onClick={onToggleVariable}
        >
          <Braces />
        </ToolButton>
      )}
      {onRemove && (
        <ToolButton purpose="Remove" fieldLabel={label} onClick={onRemove}>
          <X />
        </ToolButton>
      )}
    </div>
  );
}
