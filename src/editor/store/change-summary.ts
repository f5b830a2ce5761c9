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

/** A step's title in `version`, or else the name that the comparison gave it. */
function stepTitleOf({ name, nodeId, flowId }: Change, version: Workflow): string {
  const flow = findFlow(version, flowId);
  if (!flow || nodeId === undefined) return name;
  const node = nodesById(flow).get(nodeId);
  return node ? titleOf(node) : name;
}

function describeSubject(change: Change, version: Workflow): string {
  const { subject, name } = change;
  if (subject === 'settings') return 'the settings';
  if (subject === 'step') return quoted(stepTitleOf(change, version));
  return `the ${subject} ${quoted(name)}`;
}

/**
 * What changed between two versions, in at most one short sentence for each kind of change. Moving a card changes only
 * the layout, so moves are mentioned only if nothing else has changed.
 */
export function summarizeChanges(before: Workflow, after: Workflow): string[] {
  const { changes, moved } = compareWorkflows(before, after);
  if (changes.length === 0 && moved > 0) return [`Moved ${counted(moved, 'step')}.`];
  return VERBS.flatMap(([kind, verb]) => {
    const version = kind === 'removed' ? before : after;
    const subjects = changes.filter(({ change }) => change === kind).map((one) => describeSubject(one, version));
    return subjects.length > 0 ? `${verb} ${listed(subjects)}.` : [];
  });
}
