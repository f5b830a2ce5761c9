import { createContext, use, useCallback, useMemo, useState } from 'react';
import { checkArguments } from '../../../workflow/mcp/arguments/check.ts';
import { type Issue, summarize } from '../../../workflow/mcp/arguments/fields.ts';
import {
  argumentsSchema,
  memberSchema,
  type Schema,
  type Shape,
  shapesOf,
} from '../../../workflow/mcp/arguments/shapes.ts';
import { isSameJson } from '../../../workflow/values.ts';
import type { VariableOption } from '../../store/variables.ts';
import { useSettledValue } from '../typing.ts';

export interface Form {
  root: Schema;
  values: Schema;
  onChange(values: Schema): void;
  /** Absent where the values are used as they are. */
  variables?(): VariableOption[];
  /** Why the values cannot be used yet. */
  obstacle?: string;
  /** The errors to show: those that were still there when typing paused. */
  shown: Issue[];
  /** Blocks the form until the returned function is called. Use it while typed text is not yet a valid value. */
  block(reason: string): () => void;
  isBlocked: boolean;
}

/** An author sees the parameter names, which are exported. Someone answering a server's question sees the titles. */
export function fieldLabel(name: string, shape: Shape | undefined, isAuthoring: boolean): string {
  const title = shape?.schema.title;
  return !isAuthoring && typeof title === 'string' && title ? title : name;
}

/** Checks the values against the JSON Schema `root`, and gives the form's fields what they share. */
export function useForm({
  root,
  values,
  onChange,
  variables,
}: Pick<Form, 'root' | 'values' | 'onChange' | 'variables'>): Form {
  const [blockers, setBlockers] = useState<{ reason: string }[]>([]);
  const allowsVariables = variables !== undefined;
  const issues = useMemo(() => checkArguments(root, values, allowsVariables), [root, values, allowsVariables]);
  const settledIssues = useSettledValue(issues);
  const block = useCallback((reason: string) => {
    // The reason is wrapped in an object, so that two fields with the same reason each remove only their own entry.
    const blocker = { reason };
    setBlockers((all) => [...all, blocker]);
    return () => setBlockers((all) => all.filter((other) => other !== blocker));
  }, []);
  function labelOf(name: string): string {
    const schema = memberSchema(argumentsSchema(root), name);
    const [firstShape] = shapesOf(schema, root);
    return fieldLabel(name, firstShape, allowsVariables);
  }
  const stillHasErrorAt = (path: Issue['path']): boolean =>
    issues.some((issue) => issue.message && isSameJson(issue.path, path));

  return {
    root,
    values,
    onChange,
    variables,
    block,
    isBlocked: blockers.length > 0,
    obstacle: blockers[0]?.reason ?? summarize(issues, labelOf),
    // An issue with no message is a field that is not filled in yet, which is not marked as an error.
    shown: settledIssues.filter(({ path, message }) => message && stillHasErrorAt(path)),
  };
}

export const FormContext = createContext<Form | undefined>(undefined);

export function useEnclosingForm(): Form {
  const form = use(FormContext);
  if (!form) throw new Error('A field must be inside a FormContext.');
  return form;
}
