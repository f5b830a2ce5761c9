import { readRecords } from '../project/exports/records.ts';
import { planPath } from './agents/plan-paths.ts';

/** The workflow from which the project's tracked export of that name was made. */
export function workflowFileOf(root: string, name: string): string | undefined {
  const plan = planPath(root, name);
  const records = [...readRecords(root).values()];
  return records.find(({ files }) => Object.hasOwn(files, plan))?.source;
}
