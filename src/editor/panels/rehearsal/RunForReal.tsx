import { Play } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { CommandOutcome } from '../../../engine/events.ts';
import { parseResult } from '../../../engine/results.ts';
import type { Pending } from '../../../rehearsal/answers.ts';
import type { Simulation } from '../../../rehearsal/simulation.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { actionOf, textsOf, type WorkflowNode } from '../../../workflow/node.ts';
import { partsOf } from '../../../workflow/rules.ts';
import { findVariables } from '../../../workflow/variables.ts';
import { backend, localApp } from '../../backend/backend.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { Button } from '../../ui/Button.tsx';
import { toastError } from '../../ui/notices.ts';
import type { TryContext } from '../../wizard/try/TryItDialog.tsx';
import type { CallOutcome } from '../../wizard/try/use-call.ts';
import { type AnswerDraft, draftOfReply, resultFieldsOf } from './answer-draft.ts';

const TryItDialog = dialogOnDemand(() => import('../../wizard/try/TryItDialog.tsx'));
const TryCommandDialog = dialogOnDemand(() => import('../../kinds/TryCommandDialog.tsx'));

/** Returns the rehearsal's value for each variable of a step, by path. */
function knownValues({ lookup }: Simulation, node: WorkflowNode | undefined): Map<string, unknown> {
  const values = new Map<string, unknown>();
  const variables = node ? textsOf(node).flatMap(findVariables) : [];
  for (const variable of variables) {
    try {
      values.set(variable.path, lookup(variable));
    } catch {
      // The dialog asks the user for a variable that has no value yet.
    }
  }
  return values;
}

/** What the "Try it" dialogs take from the rehearsal: the values of the variables, and a hook's time limit. */
function tryContextOf(simulation: Simulation, pending: Pending, node: WorkflowNode | undefined): TryContext {
  if (pending.kind !== 'hook') return { known: knownValues(simulation, node) };
  const known = new Map(Object.entries(pending.variables ?? {}));
  return { known, timeoutSeconds: pending.hook.timeoutSeconds };
}

/** Turns a real call's outcome into an answer. Returns undefined if the call was cancelled. */
function draftOfCall(pending: Pending, outcome: CallOutcome): AnswerDraft | undefined {
  if (outcome.type === 'cancelled') return undefined;
  if (outcome.type === 'error') return { failed: true, reason: outcome.message };
  const { text, result } = outcome;
  if (result.isError) return { failed: true, reason: text };
  if (pending.kind !== 'hook') {
    return draftOfReply(pending.step.outputs, { data: result.structuredContent, result: text });
  }
  // If the hook's rule tests a field, such as `result.count`, it needs the structured result and not the text.
  const testedValues = partsOf(pending.hook.expect).map(({ value }) => value);
  const testsField = testedValues.some((value) => value.includes('result.'));
  if (testsField && result.structuredContent) return { output: result.structuredContent };
  return { output: text };
}

function draftOfCommand(pending: Pending, { exitCode, stdout, stderr, error }: CommandOutcome): AnswerDraft {
  const streams = { output: stdout.trimEnd(), stderr: stderr.trimEnd() };
  if (exitCode !== 0) return { ...streams, failed: true, exitCode, reason: error };
  try {
    const fields = resultFieldsOf(pending);
    return fields ? { ...streams, output: parseResult(fields, stdout) } : streams;
  } catch (mismatch) {
    return { ...streams, failed: true, reason: `Its output does not match its result fields. ${messageOf(mismatch)}` };
  }
}

interface RunForRealProps {
  simulation: Simulation;
  pending: Pending;
  onResult(draft: AnswerDraft): void;
}

/** Opens "Try it" with the rehearsal's values. It is offered for a command, and for a call in detailed mode. */
export function RunForReal({ simulation, pending, onResult }: RunForRealProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { workflow } = simulation.prepared;
  const node = pending.kind === 'hook' ? undefined : nodesById(workflow).get(pending.id);
  const hook = workflow.mcpHooks?.find(({ id }) => id === pending.id);
  const mcpAction = node ? actionOf(node) : hook?.action;
  const commandNode = node?.type === 'shell' ? node : undefined;
  const tryContext = useMemo(() => tryContextOf(simulation, pending, node), [simulation, pending, node]);
  const canRunWithoutAgent = commandNode !== undefined || mcpAction?.mode === 'detailed';
  if (!backend.local || !canRunWithoutAgent) return null;

  /** Asks the server to mask any secrets in a real result, then puts it in the form. */
  function applyMasked(sample: AnswerDraft | undefined): void {
    if (!sample) return;
    localApp()
      .maskSample({ sample })
      .then((masked) => onResult({ ...(masked.sample as AnswerDraft), isReal: true }), toastError);
  }
  const onClose = (): void => setOpen(false);
  return (
    <>
      <Button variant="ghost" icon={Play} onClick={() => setOpen(true)}>
        Run for real
      </Button>
      {isOpen && mcpAction && (
        <TryItDialog
          action={mcpAction}
          hook={tryContext}
          onOutcome={(outcome) => applyMasked(draftOfCall(pending, outcome))}
          onClose={onClose}
        />
      )}
      {isOpen && commandNode && (
        <TryCommandDialog
          node={commandNode}
          known={tryContext.known}
          onOutcome={(outcome) => applyMasked(draftOfCommand(pending, outcome))}
          onClose={onClose}
        />
      )}
    </>
  );
}
