// Prepares two versions of a workflow for a comparison that prints no secret, and still shows all that can run.

import type { VersionWithCalls } from '../changes/compare-calls.ts';
import { isDistinctive } from '../secrets/find.ts';
import { finderOf } from '../secrets/finder.ts';
import { distinctHints, hintOf } from '../secrets/hint.ts';
import { findSecretsInJson, mapTexts, type PlacedSecret, replaceSecrets } from '../secrets/json.ts';
import { calledWorkflow } from '../workflow/calls/called.ts';
import type { Workflow } from '../workflow/document.ts';
import { isMarkedNotSecret } from '../workflow/secrets.ts';
import { textsVisitedBy } from '../workflow/values.ts';
import { knownSecrets, passedSecrets } from './secrets.ts';

interface ComparedVersions {
  before: VersionWithCalls;
  after: VersionWithCalls;
}

const textsIn = (whole: unknown): string[] => textsVisitedBy((visit) => mapTexts(whole, visit));

const valuesOf = (secrets: PlacedSecret[]): string[] => secrets.map(({ value }) => value);

function workflowsIn({ workflow, called }: VersionWithCalls): Workflow[] {
  return [workflow, ...Object.keys(called).flatMap((name) => calledWorkflow(called, name) ?? [])];
}

/**
 * Cuts the secrets of both versions down to hints. Each version is searched by itself. So a value that counts as a secret
 * only in the earlier version is still shown in the later one.
 */
export function withSecretsHidden(root: string, { before, after }: ComparedVersions): ComparedVersions {
  const known = knownSecrets(root);
  const laterWorkflows = workflowsIn(after);
  function secretsOf(version: VersionWithCalls): PlacedSecret[] {
    const found = findSecretsInJson(version, [...known, ...passedSecrets(version.workflow, version.called)]);
    return found.filter(({ value }) => !laterWorkflows.some((later) => isMarkedNotSecret(later, value)));
  }
  const earlierSecrets = secretsOf(before);
  const laterSecrets = secretsOf(after);
  const hints = distinctHints(valuesOf([...earlierSecrets, ...laterSecrets]), textsIn([before, after]));
  const hintFor = (value: string): string => hints.get(value) ?? hintOf(value);

  const hiddenAfter = replaceSecrets(after, laterSecrets, hintFor);
  // If the later version shows a value, hiding it in the earlier one would report a change where there is none.
  const earlierValues = finderOf(valuesOf(earlierSecrets).filter(isDistinctive));
  const stillShown = new Set(earlierValues.matchesIn(textsIn(hiddenAfter).join('\n')));
  const toHide = earlierSecrets.filter(({ value }) => !stillShown.has(value));
  return { before: replaceSecrets(before, toHide, hintFor), after: hiddenAfter };
}
