import type { Change } from '../changes/compare.ts';
import type { Words } from '../changes/details.ts';
import type { Workflow } from '../workflow/document.ts';

/** A line break in a user's text must not look like a new line of the report. */
const oneLine = (text: string): string => text.replace(/\r?\n/g, '↵');

/** Marks added and removed words as `git diff --word-diff` does. */
function withDiffMarks({ text, change }: Words): string {
  if (!change) return text;
  return change === 'added' ? `{+${text}+}` : `[-${text}-]`;
}

function headingOf({ change, subject, name, sensitive, flowId, calledWorkflow }: Change, workflow: Workflow): string {
  const words: string[] = [sensitive ? '!' : ' ', change, subject];
  if (subject !== 'settings') words.push(name);
  const subFlow = workflow.subAgentFlows?.find(({ id }) => id === flowId);
  // A change of the sub-flow itself has a `flowId` too, but its heading already has the name.
  if (subject === 'step' && subFlow) words.push(`in ${subFlow.name}`);
  if (calledWorkflow !== undefined) words.push(`in the called workflow ${calledWorkflow}`);
  return words.join(' ');
}

export function linesOfChange(change: Change, workflow: Workflow): string {
  // All the text of a new item is added, so marks would only be noise.
  const isNew = change.change === 'added';
  const details = change.details.map(({ field, words }) => {
    const text = words.map((part) => (isNew ? part.text : withDiffMarks(part))).join('');
    return `      ${field}: ${text}`;
  });
  return [headingOf(change, workflow), ...details].map(oneLine).join('\n');
}
