// A workflow also changes when a workflow that it calls does.
import { type CalledWorkflows, calledNames, calledWorkflow, enabledCalls } from '../workflow/calls/called.ts';
import { expandCalls } from '../workflow/calls/expand.ts';
import type { Workflow } from '../workflow/document.ts';
import { inCall } from '../workflow/names.ts';
import { newBypasses } from './bypasses.ts';
import {
  type Change,
  changeForBypass,
  compareWorkflows,
  emptyVersionOf,
  sensitiveFirst,
  type WorkflowDiff,
} from './compare.ts';

/** A workflow at some time, with the workflows that it called then. */
export interface VersionWithCalls {
  workflow: Workflow;
  called: CalledWorkflows;
}

/** The change for a workflow that is still called, but whose file has gone or can no longer be read. */
function changeForLostFile(name: string, called: CalledWorkflows): Change {
  const entry = called[name];
  const cause = entry && 'cause' in entry ? entry.cause : undefined;
  const common = { subject: 'called workflow', name, sensitive: true } as const;
  if (cause === undefined) return { ...common, change: 'removed', details: [] };
  return { ...common, change: 'changed', details: [{ field: 'cannot be read', words: [{ text: cause }] }] };
}

/** The changes in one called workflow. If it was not called before, all of it is listed as added. */
function changesInCalled(name: string, before: CalledWorkflows, after: CalledWorkflows): Change[] {
  const callee = calledWorkflow(after, name);
  const earlier = calledWorkflow(before, name);
  if (!callee) {
    // A missing or unreadable file still has an entry in `after`. A name without one has not been read yet.
    const isLost = earlier && Object.hasOwn(after, name);
    return isLost ? [changeForLostFile(name, after)] : [];
  }
  const { changes } = compareWorkflows(earlier ?? emptyVersionOf(callee), callee);
  // These ids belong to another workflow, so nothing may look them up in this one.
  return changes.map(({ nodeId, flowId, ...change }) => ({ ...change, calledWorkflow: name }));
}

/** The new ways by which the caller's own steps lead around a check in a called workflow. */
function bypassesOfCalledChecks(before: VersionWithCalls, after: VersionWithCalls): Change[] {
  // The name of a called step or hook starts with the name of the call and a slash. A slash alone proves nothing, since
  // the caller's own hooks may have one.
  const prefixes = enabledCalls(after.workflow).map((call) => inCall(call.name, ''));
  const isInCall = (name: string): boolean => prefixes.some((prefix) => name.startsWith(prefix));
  const bypasses = newBypasses(expandCalls(before.workflow, before.called), expandCalls(after.workflow, after.called));
  return bypasses.filter(({ check, from }) => isInCall(check) && !isInCall(from)).map(changeForBypass);
}

export function compareWithCalls(before: VersionWithCalls, after: VersionWithCalls): WorkflowDiff {
  const own = compareWorkflows(before.workflow, after.workflow);
  const names = calledNames(after.workflow, after.called);
  if (names.length === 0) return own;
  const changes = [
    ...bypassesOfCalledChecks(before, after),
    ...own.changes,
    ...names.flatMap((name) => changesInCalled(name, before.called, after.called)),
  ];
  return { ...own, changes: sensitiveFirst(changes) };
}
