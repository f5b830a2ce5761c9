import { isAnsweredByBranch, type RunStep } from '../../engine/plan.ts';
import { shapeOf } from '../../engine/results.ts';
import { LIST_FORM } from './result-forms.ts';

/**
 * The `--output` flag of a step's report, which is empty unless Runsheet uses the result. The export and Runsheet's
 * replies both use it, so that they agree.
 */
export function outputFlag(step: RunStep): string {
  const { outputs, forEach, needsOutput, outputForm = 'RESULT' } = step;
  // The result of a question with fixed answers is the label of its branch, which the report names anyway.
  if (!needsOutput || isAnsweredByBranch(step)) return '';
  if (outputs) return ` --output '${shapeOf(outputs)}'`;
  return ` --output '${forEach ? LIST_FORM : outputForm}'`;
}
