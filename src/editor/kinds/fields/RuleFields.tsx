import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import {
  COMPARABLE,
  COMPARISON_WORDS,
  COMPARISONS,
  type Comparison,
  partsOf,
  type Rule,
  type SingleRule,
  takesOperand,
} from '../../../workflow/rules.ts';
import { patched } from '../../../workflow/values.ts';
import { wholeVariable } from '../../../workflow/variables.ts';
import type { TypedOption } from '../../store/variables.ts';
import { VariableInput } from '../../text/VariableInput.tsx';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Select } from '../../ui/Field.tsx';
import styles from '../forms.module.css';

interface RuleFieldsProps<Edited extends Rule> {
  rule: Edited;
  variables: TypedOption[];
  onChange(rule: Edited): void;
}

const CUSTOM_VALUE = '(typed)';

export const emptyRule = (value = ''): SingleRule => ({ value, is: 'equals', to: '' });

/** The tests that suit the variable's type. All are offered if its type is unknown. */
function comparisonsFor(option: TypedOption | undefined): Comparison[] {
  const type = option?.field?.type;
  return COMPARISONS.filter((comparison) => !type || COMPARABLE[comparison].includes(type));
}

/** The only values that the variable can have. The list is empty if it can have any value. */
const operandsFor = (option: TypedOption | undefined): string[] =>
  option?.field?.type === 'boolean' ? ['true', 'false'] : (option?.field?.choices ?? []);

/** Converts the text to the field's type, so that an export says `true` and not `"true"`. */
function operandOf(text: string, option: TypedOption | undefined): SingleRule['to'] {
  const type = option?.field?.type;
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  // Text such as "1." or "007" stays text, since converting it would change what the user has typed.
  const isNumeric = Number.isFinite(Number(text)) && String(Number(text)) === text;
  return type === 'number' && isNumeric ? Number(text) : text;
}

type ListKind = 'all' | 'any';

/** A list of one comparison is stored as that comparison. */
function ruleOf(kind: ListKind, parts: SingleRule[]): Rule {
  const [first, ...others] = parts;
  if (first && others.length === 0) return first;
  return kind === 'all' ? { all: parts } : { any: parts };
}

/** One comparison, or a list of which all or any must hold. */
export function RuleFields({ rule, variables, onChange }: RuleFieldsProps<Rule>): ReactNode {
  const parts = partsOf(rule);
  const kind = 'any' in rule ? 'any' : 'all';
  const isList = parts.length > 1;
  const setParts = (next: SingleRule[]): void => onChange(ruleOf(kind, next));
  return (
    <div className={styles.rules}>
      {isList && (
        <Select
          aria-label="How many must hold"
          value={kind}
          onChange={({ target }) => onChange(ruleOf(target.value as ListKind, parts))}
        >
          <option value="all">All of these hold</option>
          <option value="any">Any of these holds</option>
        </Select>
      )}
      {parts.map((part, index) => (
        <div key={index} className={styles.comparison} data-listed={isList || undefined}>
          <ComparisonFields rule={part} variables={variables} onChange={(next) => setParts(parts.with(index, next))} />
          {isList && (
            <IconButton
              size="small"
              icon={X}
              label={`Remove test ${index + 1}`}
              onClick={() => setParts(parts.toSpliced(index, 1))}
            />
          )}
        </div>
      ))}
      <Button size="small" variant="ghost" icon={Plus} onClick={() => setParts([...parts, emptyRule()])}>
        Add a test
      </Button>
    </div>
  );
}

/** A value, a test and what to compare with. Each menu offers only what suits the one before it. */
function ComparisonFields({ rule, variables, onChange }: RuleFieldsProps<SingleRule>): ReactNode {
  const optionFor = (value: string): TypedOption | undefined => {
    const path = wholeVariable(value)?.path;
    return variables.find((one) => one.path === path);
  };
  const [isTyping, setTyping] = useState(false);
  const option = optionFor(rule.value);
  const operandText = String(rule.to ?? '');

  /** Sets the value and the test. The operand stays if it still suits the value. */
  function setValueAndTest(value: string, comparison: Comparison): void {
    const nextOption = optionFor(value);
    const offered = operandsFor(nextOption);
    const stillSuits = offered.length === 0 || offered.includes(operandText);
    const nextText = stillSuits ? operandText : (offered[0] ?? '');
    const operand = takesOperand(comparison) ? operandOf(nextText, nextOption) : undefined;
    onChange(patched(rule, { value, is: comparison, to: operand }));
  }

  function chooseValue(value: string): void {
    if (value === CUSTOM_VALUE) {
      setTyping(true);
      return;
    }
    const allowed = comparisonsFor(optionFor(value));
    const comparison = allowed.includes(rule.is) ? rule.is : (allowed[0] ?? rule.is);
    setValueAndTest(value, comparison);
  }

  return (
    <div className={styles.rule}>
      {isTyping ? (
        <VariableInput
          mono
          autoFocus
          rows={1}
          aria-label="Value to test"
          value={rule.value}
          variables={() => variables}
          onChange={(value) => onChange({ ...rule, value })}
          onBlur={() => setTyping(false)}
        />
      ) : (
        <Select aria-label="Value to test" value={rule.value} onChange={({ target }) => chooseValue(target.value)}>
          {/* A value that is empty, or is not one of the variables below, needs an option of its own. */}
          {rule.value !== `{{${option?.path}}}` && (
            <option value={rule.value}>{rule.value || 'Choose a value…'}</option>
          )}
          {variables.map(({ path }) => (
            <option key={path} value={`{{${path}}}`}>
              {path}
            </option>
          ))}
          <option value={CUSTOM_VALUE}>Type it…</option>
        </Select>
      )}
      <Select
        aria-label="Test"
        value={rule.is}
        onChange={({ target }) => setValueAndTest(rule.value, target.value as Comparison)}
      >
        {[...new Set([...comparisonsFor(option), rule.is])].map((comparison) => (
          <option key={comparison} value={comparison}>
            {COMPARISON_WORDS[comparison]}
          </option>
        ))}
      </Select>
      {takesOperand(rule.is) && (
        <OperandField
          text={operandText}
          operands={operandsFor(option)}
          variables={variables}
          onChange={(text) => onChange({ ...rule, to: operandOf(text, option) })}
        />
      )}
    </div>
  );
}

interface OperandFieldProps {
  text: string;
  /** The only values that the tested field can have. If it is empty, the operand is typed. */
  operands: string[];
  variables: TypedOption[];
  onChange(text: string): void;
}

function OperandField({ text, operands, variables, onChange }: OperandFieldProps): ReactNode {
  if (operands.length === 0) {
    return (
      <VariableInput
        rows={1}
        aria-label="Compared with"
        placeholder="A value"
        value={text}
        variables={() => variables}
        onChange={onChange}
      />
    );
  }
  return (
    <Select aria-label="Compared with" value={text} onChange={({ target }) => onChange(target.value)}>
      {[...new Set([...operands, text])].map((operand) => (
        <option key={operand} value={operand}>
          {operand || 'Choose…'}
        </option>
      ))}
    </Select>
  );
}
