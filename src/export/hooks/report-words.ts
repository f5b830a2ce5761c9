import type { RunStep } from '../../engine/plan.ts';
import { shapeOf } from '../../engine/results.ts';

/** The `--output` flag of a step's report. The export and Runsheet's replies both use it, so that they agree. */
export function outputFlag({ outputs, forEach, needsOutput, wantsOutput }: RunStep): string {
  if (outputs) return ` --output '${shapeOf(outputs)}'`;
  if (forEach) return ` --output '["ITEM", ...]'`;
  return needsOutput || wantsOutput ? " --output 'RESULT'" : '';
}
