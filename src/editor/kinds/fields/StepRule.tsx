import { type ReactNode, useMemo } from 'react';
import { findFlow } from '../../../workflow/flows.ts';
import type { Rule } from '../../../workflow/rules.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { variableOptions } from '../../store/variables.ts';
import { useView } from '../../store/view.ts';
import { emptyRule, RuleFields } from './RuleFields.tsx';

interface StepRuleProps {
  nodeId: string;
  rule?: Rule;
  onChange(rule: Rule): void;
}

/** A rule of a step, whose menus offer the variables that the step can use. */
export function StepRule({ nodeId, rule = emptyRule(), onChange }: StepRuleProps): ReactNode {
  const workflow = useSettledWorkflow();
  const flowId = useView((view) => view.flowId);
  const variables = useMemo(
    () => variableOptions(workflow, findFlow(workflow, flowId) ?? workflow, nodeId),
    [workflow, flowId, nodeId],
  );
  return <RuleFields rule={rule} variables={variables} onChange={onChange} />;
}
