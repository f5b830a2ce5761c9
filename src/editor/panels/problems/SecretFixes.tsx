import type { ReactNode } from 'react';
import {
  markNotSecret,
  replacementAt,
  replaceSecret,
  type SecretReplacement,
} from '../../../workflow/edits/secrets.ts';
import { type Problem, paramsOf } from '../../../workflow/problem.ts';
import { secretOf } from '../../../workflow/secrets.ts';
import { markTypedByUser } from '../../store/command-trust.ts';
import { applyAndNotify } from '../../store/document.ts';
import { Button } from '../../ui/Button.tsx';

/** Buttons that fix a problem with a secret. Renders nothing for other problems. */
export function SecretFixes({ problem }: { problem: Problem }): ReactNode {
  const value = secretOf(problem);
  // A secret in a called workflow must be fixed in that workflow, so it gets no buttons here.
  if (value === undefined || problem.code === 'CALL_HAS_SECRET') return null;
  const mark = (): boolean => applyAndNotify('Marked as not secret', (workflow) => markNotSecret(workflow, value));
  return (
    <>
      <ReplaceButton problem={problem} />
      <Button size="small" onClick={mark}>
        Not a secret
      </Button>
    </>
  );
}

/** The button's label, and the message to show once the secret is replaced. */
function wordingOf(replacement: SecretReplacement, variable: string): { label: string; message: string } {
  switch (replacement) {
    case 'environment':
      return { label: `Use $${variable}`, message: `Replaced the secret. Set ${variable} where the agent starts` };
    case 'input':
      return { label: 'Use an input', message: 'Replaced the secret with an input, which each run asks for' };
    case 'nothing':
      return { label: 'Remove it', message: 'Removed the secret' };
  }
}

function ReplaceButton({ problem }: { problem: Problem }): ReactNode {
  const secret = paramsOf(problem, 'SECRET_FOUND');
  if (!secret) return null;
  const { label, message } = wordingOf(replacementAt(secret.path), secret.variable);

  function replace(): void {
    // The user has asked for this change, so a trusted command stays trusted.
    if (problem.nodeId !== undefined) markTypedByUser(problem.nodeId);
    applyAndNotify(message, (workflow) => replaceSecret(workflow, problem));
  }

  return (
    <Button size="small" onClick={replace}>
      {label}
    </Button>
  );
}
