import { Plus, Zap } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import type { Workflow } from '../../../workflow/document.ts';
import { triggerKey } from '../../../workflow/edits/hooks.ts';
import { EVENT_TITLES, isToolEvent, type McpHook } from '../../../workflow/hooks.ts';
import { groupBy } from '../../../workflow/values.ts';
import { backend } from '../../backend/backend.ts';
import { COMMANDS } from '../../commands/registry.ts';
import { currentWorkflow, useDocument } from '../../store/document.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { useSettledWorkflow } from '../../store/settled.ts';
import { showPanel, useView } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { EmptyState } from '../../ui/Feedback.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { RunCommand } from '../RunCommand.tsx';
import { HookCard } from './HookCard.tsx';
import type { HookRequest } from './HookDialog.tsx';
import styles from './Hooks.module.css';
import { OutdatedExport } from './OutdatedExport.tsx';
import { inRunningOrder } from './running-order.ts';
import { takesStepHooks } from './TriggerFields.tsx';
import { triggerTitle } from './triggers.ts';
import { useUntrustedHookIds } from './trust.ts';

const HookDialog = dialogOnDemand(() => import('./HookDialog.tsx'));

/** The trigger that a new hook starts with: after the selected step, or else the start of the run. */
function firstTrigger(): McpHook['when'] {
  const { flowId, selectedNodes } = useView.getState();
  const steps = currentWorkflow().nodes.filter(takesStepHooks);
  // A sub-flow has no hooks, so a selection there does not count.
  const isInMainFlow = flowId === undefined;
  const selected = isInMainFlow && steps.find(({ id }) => selectedNodes.has(id));
  if (selected) return { event: 'afterStep', nodeId: selected.id };
  // The first step is preselected, in case the user changes to a trigger that needs one.
  return { event: 'workflowStart', nodeId: steps[0]?.id };
}

/** Hooks on tool calls share one group whatever their patterns are, so its title names only the event. */
const groupTitle = (workflow: Workflow, { when }: McpHook): string =>
  isToolEvent(when.event) ? EVENT_TITLES[when.event] : triggerTitle(workflow, when);

export default function HooksPanel(): ReactNode {
  const hooks = useDocument(({ workflow }) => workflow.mcpHooks);
  const workflow = useSettledWorkflow();
  const untrustedIds = useUntrustedHookIds(hooks);
  const [request, setRequest] = useState<HookRequest>();
  const add = (): void => setRequest({ when: firstTrigger() });
  const ordered = useMemo(() => inRunningOrder(workflow, hooks ?? []), [workflow, hooks]);
  const groups = groupBy(ordered, triggerKey);

  return (
    <Panel
      title="Hooks"
      onClose={() => showPanel(undefined)}
      footer={groups.size > 0 && backend.local && <RunCommand />}
      actions={
        <>
          <Button variant="ghost" size="small" icon={COMMANDS.policy.icon} onClick={() => COMMANDS.policy.run()}>
            Policy
          </Button>
          <Button variant="ghost" size="small" icon={Plus} onClick={add}>
            Add
          </Button>
        </>
      }
    >
      <OutdatedExport />
      {groups.size === 0 && (
        <EmptyState
          icon={Zap}
          title="No hooks yet"
          action={
            <Button variant="primary" icon={Plus} onClick={add}>
              Add a hook
            </Button>
          }
        >
          A hook calls an MCP tool when a run starts or ends, or around a step or a tool call. Make it required, and the
          agent cannot finish without it.
        </EmptyState>
      )}
      {[...groups].map(([key, siblings]) => (
        <section key={key} className={styles.group}>
          <h3>{siblings[0] && groupTitle(workflow, siblings[0])}</h3>
          <ol className={styles.stack}>
            {siblings.map((hook) => (
              <HookCard
                key={hook.id}
                hook={hook}
                siblings={siblings}
                isUntrusted={untrustedIds.includes(hook.id)}
                onEdit={() => setRequest(hook)}
              />
            ))}
          </ol>
        </section>
      ))}
      {request && <HookDialog request={request} onClose={() => setRequest(undefined)} />}
    </Panel>
  );
}
