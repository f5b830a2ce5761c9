import { createContext, use, useCallback, useEffect, useMemo, useState } from 'react';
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
  /** Lists the variables that the fields offer. */
  variables?(): VariableOption[];
  /** The values go into a workflow, and are not sent at once. Only then does the form have `variables`. */
  isAuthoring: boolean;
  /** Why the values cannot be used yet. */
  obstacle?: string;
  /** The errors to show: those that were still there when typing paused. */
  shownErrors: Issue[];
  /** Blocks the form until the returned function is called. Fields use it through `useBlocker`. */
  block(reason: string): () => void;
  isBlocked: boolean;
}

/** An author sees the parameter names, which are exported. Someone who enters values to send at once sees the titles. */
export function fieldLabel(name: string, shape: Shape | undefined, isAuthoring: boolean): string {
  const title = shape?.schema.title;
  return !isAuthoring && typeof title === 'string' && title ? title : name;
}

/** An error appears only when typing pauses, but goes as soon as its field is valid. */
function useShownErrors(issues: Issue[]): Issue[] {
  const issuesAtLastPause = useSettledValue(issues);
  // An issue with no message is a field that is not filled in yet, which is not marked as an error.
  const isError = (issue: Issue): boolean => Boolean(issue.message);
  const currentErrors = issues.filter(isError);
  const isStillInvalid = ({ path }: Issue): boolean => currentErrors.some((error) => isSameJson(error.path, path));
  return issuesAtLastPause.filter(isError).filter(isStillInvalid);
}

/** Checks the values against the JSON Schema `root`, and gives the form's fields what they share. */
export function useForm({
  root,
  values,
  onChange,
  variables,
}: Pick<Form, 'root' | 'values' | 'onChange' | 'variables'>): Form {
  const [blockers, setBlockers] = useState<{ reason: string }[]>([]);
  const isAuthoring = variables !== undefined;
  const issues = useMemo(() => checkArguments(root, values, isAuthoring), [root, values, isAuthoring]);
  const shownErrors = useShownErrors(issues);
  const block = useCallback((reason: string) => {
    // The reason is wrapped in an object, so that two fields with the same reason each remove only their own entry.
    const blocker = { reason };
    setBlockers((all) => [...all, blocker]);
    return () => setBlockers((all) => all.filter((other) => other !== blocker));
  }, []);
  function labelOf(name: string): string {
    const schema = memberSchema(argumentsSchema(root), name);
    const [firstShape] = shapesOf(schema, root);
    return fieldLabel(name, firstShape, isAuthoring);
  }

  return {
    root,
    values,
    onChange,
    variables,
    isAuthoring,
    block,
    isBlocked: blockers.length > 0,
    obstacle: blockers[0]?.reason ?? summarize(issues, labelOf),
    shownErrors,
  };
}

export const FormContext = createContext<Form | undefined>(undefined);

export function useEnclosingForm(): Form {
  const form = use(FormContext);
  if (!form) throw new Error('A field must be inside a FormContext.');
  return form;
}

/** Blocks the enclosing form for as long as there is a `reason`. Use it while typed text is not yet a valid value. */
export function useBlocker(reason: string | undefined): void {
  const { block } = useEnclosingForm();
  useEffect(() => {
    if (!reason) return;
    const unblock = block(reason);
    return unblock;
  }, [reason, block]);
}
