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
  /** Absent where variables are typed into the field itself. */
  isVariable?: boolean;
  onSet(value: unknown): void;
  onPickShape(index: number): void;
  onToggleVariable?(): void;
  onRemove?(): void;
}

/** The controls at a field's top right. */
export function FieldTools(props: FieldToolsProps): ReactNode {
  const { label, value, shapes, shape, required, isNullable, isVariable } = props;
  const { onSet, onPickShape, onToggleVariable, onRemove } = props;
  const empty = { text: '', array: [], json: {} }[shape.kind as string];
  const isNull = value === null;
  const canEmpty = value === undefined && empty !== undefined && !isVariable;
  const canUnset = value !== undefined && !onRemove && (!required || value === '');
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
      {canEmpty && tool('Set to empty', 'Set to empty', () => onSet(empty))}
      {isNullable &&
        tool(isNull ? 'Null' : 'Set to null', 'Set to null', () => onSet(isNull ? undefined : null), isNull)}
      {canUnset && tool('Unset', 'Unset', () => onSet(undefined))}
      {onToggleVariable && tool(<Braces />, 'Use a variable', onToggleVariable, isVariable)}
      {onRemove && tool(<X />, 'Remove', onRemove)}
    </div>
  );
}
