import { Play } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { CommandOutcome } from '../../../engine/events.ts';
import { resultWith } from '../../../engine/results.ts';
import type { Ask } from '../../../rehearsal/answers.ts';
import type { Walk } from '../../../rehearsal/walk.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { actionOf, textsOf, type WorkflowNode } from '../../../workflow/node.ts';
import { findVariables } from '../../../workflow/variables.ts';
import { backend, localApp } from '../../backend/backend.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { Button } from '../../ui/Button.tsx';
import { toastError } from '../../ui/notices.ts';
import type { Call } from '../../wizard/try/use-call.ts';
import { type Draft, fieldsOf } from './draft.ts';

const TryItDialog = dialogOnDemand(() => import('../../wizard/try/TryItDialog.tsx'));
const TryCommandDialog = dialogOnDemand(() => import('../../kinds/TryCommandDialog.tsx'));

/** The rehearsal's value for each variable of a step. The dialog asks for those that have none. */
function valuesFor({ lookup }: Walk, node: WorkflowNode | undefined): Map<string, unknown> {
  const variables = node ? textsOf(node).flatMap(findVariables) : [];
  return new Map(
    variables.flatMap((variable) => {
      try {
        return [[variable.path, lookup(variable)] as const];
      } catch {
        return [];
      }
    }),
  );
}

function callSample(ask: Ask, outcome: Call['outcome']): Draft | undefined {
  if (outcome?.type === 'error') return { failed: true, reason: outcome.message };
  if (outcome?.type !== 'result') return undefined;
  const { text, result } = outcome;
  if (result.isError) return { failed: true, reason: text };
  const readsFields = ask.kind === 'hook' ? ask.hook.expect?.value.includes('result.') : fieldsOf(ask);
  return { output: (readsFields && result.structuredContent) || text };
}

function commandSample(ask: Ask, { exitCode, stdout, stderr, error }: CommandOutcome): Draft {
  const streams = { output: stdout.trimEnd(), stderr: stderr.trimEnd() };
  if (exitCode !== 0) return { ...streams, failed: true, exitCode, reason: error };
  try {
    const fields = fieldsOf(ask);
    return fields ? { ...streams, output: resultWith(fields, stdout) } : streams;
  } catch (misfit) {
    return { ...streams, failed: true, reason: `Its output does not fit. ${messageOf(misfit)}` };
  }
}

/** Opens "Try it" with the rehearsal's values, for a command or for a call that leaves the agent no choice. */
export function RunForReal({
  walk,
  ask,
  onSample,
}: {
  walk: Walk;
  ask: Ask;
  onSample(sample: Draft): void;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { workflow } = walk.stage;
  const node = ask.kind === 'hook' ? undefined : nodesById(workflow).get(ask.id);
  const action = node ? actionOf(node) : workflow.mcpHooks?.find(({ id }) => id === ask.id)?.action;
  const context = useMemo(
    () =>
      ask.kind === 'hook'
        ? { known: new Map(Object.entries(ask.variables ?? {})), timeoutSeconds: ask.hook.timeoutSeconds }
        : { known: valuesFor(walk, node) },
    [walk, ask, node],
  );
  const command = node?.type === 'shell' ? node : undefined;
  if (!backend.local || !(command || action?.mode === 'detailed')) return null;

  function keep(sample: Draft | undefined): void {
    if (!sample) return;
    localApp()
      .maskSample({ sample })
      .then((masked) => onSample({ ...(masked.sample as Draft), isReal: true }), toastError);
  }
  const onClose = (): void => setOpen(false);
  return (
    <>
      <Button variant="ghost" icon={Play} onClick={() => setOpen(true)}>
        Run for real
      </Button>
      {isOpen && action && (
        <TryItDialog
          action={action}
          hook={context}
          onOutcome={(outcome) => keep(callSample(ask, outcome))}
          onClose={onClose}
        />
      )}
      {isOpen && command && (
        <TryCommandDialog
          node={command}
          known={context.known}
          onOutcome={(outcome) => keep(commandSample(ask, outcome))}
          onClose={onClose}
        />
      )}
    </>
  );
}
