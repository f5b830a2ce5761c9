// What the rows of a run's page must know about the run as a whole.
import { createContext } from 'react';
import { standingFailures } from '../../../engine/visits.ts';
import type { RunRecord, RunUsage, StepReport } from '../../../server/contract.ts';
import type { RunEntry } from './folds.ts';
import { fatalHookOf } from './overlay-of.ts';

interface PageFacts {
  runId: string;
  usage?: RunUsage;
  /** The keys of the failures that no later attempt has fixed. They start open. */
  unresolvedKeys: ReadonlySet<string>;
  /** The key of the entry that ended the run. The page opens there, and its error is in the page's heading. */
  fatalKey?: string;
  /** Why the run has stopped, as the page's heading shows it. */
  stopReason?: string;
}

export const PageContext = createContext<PageFacts>({ runId: '', unresolvedKeys: new Set() });

export function errorOf(entry: RunEntry): string | undefined {
  if (entry.type === 'step') return entry.step.failed ? entry.step.reason : undefined;
  return entry.type === 'hook' ? entry.hook.error : undefined;
}

export function hasFailed(entry: RunEntry): boolean {
  if (entry.type === 'step') return entry.step.failed === true;
  return entry.type === 'hook' && entry.hook.status === 'failed';
}

/** The visit of a step that ended a failed run. Returns undefined if no visit is the cause. */
function fatalVisitOf({ steps, failedAt }: RunRecord): StepReport | undefined {
  const failureWhereStopped = steps.findLast(({ nodeId, failed }) => failed && nodeId === failedAt);
  if (failureWhereStopped) return failureWhereStopped;
  const lastVisit = steps.at(-1);
  const isCause = lastVisit?.failed || lastVisit?.nodeId === failedAt;
  return isCause ? lastVisit : undefined;
}

/** The entry whose failure ended the run. Returns undefined if the run has not failed, or no entry is the cause. */
function fatalEntryOf(run: RunRecord, entries: RunEntry[]): RunEntry | undefined {
  if (run.status !== 'failed') return undefined;
  const hook = fatalHookOf(run);
  if (hook) return entries.find((entry) => entry.type === 'hook' && entry.hook === hook);
  const visit = fatalVisitOf(run);
  return visit && entries.find((entry) => entry.type === 'step' && entry.step === visit);
}

export function pageFactsOf(run: RunRecord, entries: RunEntry[], usage: RunUsage | undefined): PageFacts {
  const failedSteps = new Set(standingFailures(run));
  // A later execution of a hook, for the same item, replaces an earlier one.
  const latestByHookAndItem = new Map(run.hooks.map((hook) => [`${hook.hookId} ${hook.item}`, hook]));
  const latestHooks = new Set(latestByHookAndItem.values());
  function isUnresolved(entry: RunEntry): boolean {
    if (entry.type === 'step') return failedSteps.has(entry.step);
    return entry.type === 'hook' && hasFailed(entry) && latestHooks.has(entry.hook);
  }
  const fatal = fatalEntryOf(run, entries);
  const unresolved = entries.filter((entry) => entry === fatal || isUnresolved(entry));
  const unresolvedKeys = new Set(unresolved.map(({ key }) => key));
  return { runId: run.id, usage, unresolvedKeys, fatalKey: fatal?.key, stopReason: run.reason };
}
