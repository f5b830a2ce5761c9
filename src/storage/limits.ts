import { serializeWorkflow, type Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { countNodes } from '../workflow/flows.ts';
import { MAX_FILE_BYTES, MAX_NESTING, MAX_NODES } from '../workflow/limits.ts';
import { nestsDeeper } from '../workflow/values.ts';

/** Serializes a workflow. Throws if it is over a limit, because it could then not be opened again. */
export function textToStore(workflow: Workflow): string {
  if (countNodes(workflow) > MAX_NODES) throw overLimit('10,000 nodes', 'Split it into smaller ones');
  if (nestsDeeper(workflow, MAX_NESTING)) throw overLimit('100 levels of nesting', 'Flatten its deepest value');
  return serializeWorkflow(workflow);
}

export function withinFileSize(text: string): string {
  if (new Blob([text]).size > MAX_FILE_BYTES) throw overLimit('20 MB a file', 'Split it into smaller ones');
  return text;
}

function overLimit(limit: string, remedy: string): UserError {
  return new UserError('invalid', `The workflow is over the limit of ${limit}, so it was not saved. ${remedy}.`);
}
