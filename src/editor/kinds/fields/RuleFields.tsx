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

/** The value of the menu entry "Type it…". */
const TYPE_IT = '(typed)';

export const emptyRule = (value = ''): SingleRule => ({ value, is: 'equals', to: '' });

/** The tests that suit the variable's type. All are offered if its type is unknown. */
function comparisonsFor(variable: TypedOption | undefined): Comparison[] {
  const type = variable?.field?.type;
  return COMPARISONS.filter((comparison) => !type || COMPARABLE[comparison].includes(type));
}

/** The only values that the variable can have. The list is empty if it can have any value. */
const operandsFor = (variable: TypedOption | undefined): string[] =>
  variable?.field?.type === 'boolean' ? ['true', 'false'] : (variable?.field?.choices ?? []);

/** Converts the text to the field's type, so that an export says `true` and not `"true"`. */
function operandOf(text: string, variable: TypedOption | undefined): SingleRule['to'] {
  const type = variable?.field?.type;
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

/** The variable that `value` is. Returns undefined if it is other text, or a variable that is not in the list. */
function findVariable(variables: TypedOption[], value: string): TypedOption | undefined {
  const path = wholeVariable(value)?.path;
  return variables.find((variable) => variable.path === path);
}

/** A menu's choices, plus its current value if they lack it, so that the menu shows what the rule really says. */
function withCurrent<Choice>(choices: Choice[], current: Choice): Choice[] {
  return [...new Set([...choices, current])];
}

/** A value, a test and what to compare with. Each menu offers only what suits the one before it. */
function ComparisonFields({ rule, variables, onChange }: RuleFieldsProps<SingleRule>): ReactNode {
  const variable = findVariable(variables, rule.value);
  const operandText = String(rule.to ?? '');

  /** Sets the value and the test. The operand stays if it still suits the value. */
  function setValueAndTest(value: string, comparison: Comparison): void {
    const nextVariable = findVariable(variables, value);
    const offered = operandsFor(nextVariable);
    const stillSuits = offered.length === 0 || offered.includes(operandText);
    const nextText = stillSuits ? operandText : (offered[0] ?? '');
    const operand = takesOperand(comparison) ? operandOf(nextText, nextVariable) : undefined;
    onChange(patched(rule, { value, is: comparison, to: operand }));
  }

  /** Sets the value. The test stays if it still suits the value. */
  function chooseValue(value: string): void {
    const allowed = comparisonsFor(findVariable(variables, value));
    const comparison = allowed.includes(rule.is) ? rule.is : (allowed[0] ?? rule.is);
    setValueAndTest(value, comparison);
  }

  return (
    <div className={styles.rule}>
      <ValueField
        value={rule.value}
        variables={variables}
        onChoose={chooseValue}
        onType={(value) => onChange({ ...rule, value })}
      />
      <Select
        aria-label="Test"
        value={rule.is}
        onChange={({ target }) => setValueAndTest(rule.value, target.value as Comparison)}
      >
        {withCurrent(comparisonsFor(variable), rule.is).map((comparison) => (
          <option key={comparison} value={comparison}>
            {COMPARISON_WORDS[comparison]}
          </option>
        ))}
      </Select>
      {takesOperand(rule.is) && (
        <OperandField
          text={operandText}
          operands={operandsFor(variable)}
          variables={variables}
          onChange={(text) => onChange({ ...rule, to: operandOf(text, variable) })}
        />
      )}
    </div>
  );
}

interface ValueFieldProps {
  value: string;
  variables: TypedOption[];
  onChoose(value: string): void;
  onType(value: string): void;
}

/** A menu of variables. Its last entry turns it into a text field, until the user leaves that field. */
function ValueField({ value, variables, onChoose, onType }: ValueFieldProps): ReactNode {
  const [isTyping, setTyping] = useState(false);
  if (isTyping) {
    return (
      <VariableInput
        mono
        autoFocus
        rows={1}
        aria-label="Value to test"
        value={value}
        variables={() => variables}
        onChange={onType}
        onBlur={() => setTyping(false)}
      />
    );
  }

  function choose(choice: string): void {
    if (choice === TYPE_IT) setTyping(true);
    else onChoose(choice);
  }

  const isListed = variables.some(({ path }) => value === `{{${path}}}`);
  return (
    <Select aria-label="Value to test" value={value} onChange={({ target }) => choose(target.value)}>
      {!isListed && <option value={value}>{value || 'Choose a value…'}</option>}
      {variables.map(({ path }) => (
        <option key={path} value={`{{${path}}}`}>
          {path}
        </option>
      ))}
      <option value={TYPE_IT}>Type it…</option>
    </Select>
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
      {withCurrent(operands, text).map((operand) => (
        <option key={operand} value={operand}>
          {operand || 'Choose…'}
        </option>
      ))}
    </Select>
  );
}
