import { Plus, Zap } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { nodesById } from '../../workflow/flows.ts';
import { type HookEvent, isHookOn } from '../../workflow/hooks.ts';
import { isNote, isStart, isSuccessEnd, type WorkflowNode } from '../../workflow/node.ts';
import type { HookRequest } from '../panels/hooks/HookDialog.tsx';
import styles from '../panels/hooks/Hooks.module.css';
import { currentWorkflow, useDocument } from '../store/document.ts';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { useView } from '../store/view.ts';
import { Button } from '../ui/Button.tsx';
import { Badge } from '../ui/Feedback.tsx';

const HookDialog = dialogOnDemand(() => import('../panels/hooks/HookDialog.tsx'));

const EVENT_LABELS: Record<HookEvent, string> = {
  workflowStart: 'At the start',
  beforeStep: 'Before',
  afterStep: 'After',
  beforeTool: 'Before a tool',
  afterTool: 'After a tool',
  workflowEnd: 'At the end',
};

function defaultTrigger(node: WorkflowNode): { event: HookEvent; nodeId?: string } {
  if (isStart(node)) return { event: 'workflowStart' };
  if (isSuccessEnd(node)) return { event: 'workflowEnd' };
  return { event: 'afterStep', nodeId: node.id };
}

/** The hooks on a step or a group of the main flow. */
export const StepHooks = memo(function StepHooks({ nodeId }: { nodeId: string }): ReactNode {
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  // Only the step's kind is needed. Subscribing to the step would render this on every keystroke.
  const node = nodesById(currentWorkflow()).get(nodeId);
  const hooks = useDocument(({ workflow }) => workflow.mcpHooks);
  const [request, setRequest] = useState<HookRequest>();
  if (!inMainFlow || !node || isNote(node)) return null;
  const eventOrder = Object.keys(EVENT_LABELS);
  const stepHooks = (hooks ?? []).filter((hook) => isHookOn(hook, node));
  stepHooks.sort((a, b) => eventOrder.indexOf(a.when.event) - eventOrder.indexOf(b.when.event));
  const add = (): void => setRequest({ when: defaultTrigger(node) });

  return (
    <div className={styles.ofStep}>
      <div className={styles.line}>
        <h3>Hooks</h3>
        <Button variant="ghost" size="small" icon={Plus} onClick={add}>
          Add a hook
        </Button>
      </div>
      <ul>
        {stepHooks.map((hook) => (
          <li key={hook.id}>
            <span>{EVENT_LABELS[hook.when.event]}</span>
            <Button
              variant="ghost"
              size="small"
              icon={Zap}
              aria-label={`Edit hook ${hook.name}`}
              onClick={() => setRequest(hook)}
            >
              <span className={styles.name}>{hook.name}</span>
            </Button>
            {hook.enabled && hook.required && <Badge tone="accent">Required</Badge>}
            {!hook.enabled && <Badge>Disabled</Badge>}
          </li>
        ))}
      </ul>
      {request && <HookDialog request={request} onClose={() => setRequest(undefined)} />}
    </div>
  );
});
