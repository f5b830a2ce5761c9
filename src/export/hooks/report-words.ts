import type { RunStep } from '../../engine/plan.ts';
import { shapeOf } from '../../engine/results.ts';

/** What a step's report says of its result. The export and Runsheet's replies word it alike. */
export function outputFlag({ outputs, forEach, needsOutput, wantsOutput }: RunStep): string {
  if (outputs) return ` --output '${shapeOf(outputs)}'`;
  if (forEach) return ` --output '["ITEM", ...]'`;
  return needsOutput || wantsOutput ? " --output 'RESULT'" : '';
}
