import type { ReactNode } from 'react';
import { whyUnmet } from '../../../engine/mcp-hooks.ts';
import { type Lookup, resultAt } from '../../../engine/variables.ts';
import { UserError } from '../../../workflow/errors.ts';
import { type Rule, ruleInWords } from '../../../workflow/rules.ts';
import { Callout } from '../../ui/Feedback.tsx';
import { isResult } from './samples.ts';
import type { Call } from './use-call.ts';

/** The server has masked the result already. */
const AS_IT_IS = { text: (text: string) => text, value: (value: unknown) => value };

/** Whether a hook with this rule would pass on the call's result. */
export function RuleVerdict({ rule, call, sampleOf }: { rule: Rule; call?: Call; sampleOf: Lookup }): ReactNode {
  const outcome = call?.outcome;
  if (outcome?.type !== 'result' || outcome.result.isError) return null;
  const lookup: Lookup = (variable) => {
    if (!isResult(variable)) return sampleOf(variable);
    const keys = variable.path.split('.').slice(1);
    const value = resultAt({ result: outcome.text, data: outcome.result.structuredContent }, keys);
    if (value !== undefined) return value;
    if (variable.optional) return '';
    throw new UserError('failed', `The tool's result has no field ${variable.raw}.`);
  };
  const fault = whyUnmet(rule, lookup, AS_IT_IS);
  return (
    <Callout tone={fault ? 'danger' : 'success'}>
      {fault ? `The hook would fail. ${fault}` : `The hook would pass: ${ruleInWords(rule)}.`}
    </Callout>
  );
}
