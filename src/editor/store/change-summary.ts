import { type Change, compareWorkflows } from '../../changes/compare.ts';
import type { Workflow } from '../../workflow/document.ts';
import { listed, quoted } from '../../workflow/edits/side-effects/comparison.ts';
import { findFlow, nodesById } from '../../workflow/flows.ts';
import { titleOf } from '../../workflow/node.ts';
import { counted } from '../ui/format.ts';

const VERBS: [Change['change'], string][] = [
  ['added', 'Added'],
  ['removed', 'Removed'],
  ['changed', 'Changed'],
  ['rewired', 'Rewired'],
];

/** A step is called by the title on its card. */
function describeSubject({ subject, name, nodeId = '', flowId }: Change, version: Workflow): string {
  if (subject === 'settings') return 'the settings';
  if (subject !== 'step') return `the ${subject} ${quoted(name)}`;
  const node = nodesById(findFlow(version, flowId) ?? version).get(nodeId);
  return quoted(node ? titleOf(node) : name);
}

/** What changed between two versions, in at most one short sentence for each kind of change. */
export function summarizeChanges(before: Workflow, after: Workflow): string[] {
  const { changes, moved } = compareWorkflows(before, after);
  if (changes.length === 0 && moved > 0) return [`Moved ${counted(moved, 'step')}.`];
  return VERBS.flatMap(([kind, verb]) => {
    const version = kind === 'removed' ? before : after;
    const subjects = changes.filter(({ change }) => change === kind).map((one) => describeSubject(one, version));
    return subjects.length > 0 ? `${verb} ${listed(subjects)}.` : [];
  });
}
