import { Plus, Zap } from 'lucide-react';
import { memo, type ReactNode, useState } from 'react';
import { useShallow } from 'zustand/shallow';
import type { Workflow } from '../../workflow/document.ts';
import { nodesById } from '../../workflow/flows.ts';
import { type HookEvent, hooksOn, type McpHook } from '../../workflow/hooks.ts';
import { isNote, isStart, isSuccessEnd } from '../../workflow/node.ts';
import type { HookRequest } from '../panels/hooks/HookDialog.tsx';
import styles from '../panels/hooks/Hooks.module.css';
import { useDocument } from '../store/document.ts';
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

/** The trigger of a hook that is added on a node. Returns undefined if the node cannot have hooks. */
function defaultTrigger(workflow: Workflow, nodeId: string): McpHook['when'] | undefined {
  const node = nodesById(workflow).get(nodeId);
  if (!node || isNote(node)) return undefined;
  if (isStart(node)) return { event: 'workflowStart' };
  if (isSuccessEnd(node)) return { event: 'workflowEnd' };
  return { event: 'afterStep', nodeId };
}

/** The hooks on a node, in the order of their events. */
function hooksOnNode(workflow: Workflow, nodeId: string): McpHook[] {
  const node = nodesById(workflow).get(nodeId);
  if (!node) return [];
  const eventOrder = Object.keys(EVENT_LABELS);
  const hooks = hooksOn(node, workflow.mcpHooks);
  return hooks.sort((a, b) => eventOrder.indexOf(a.when.event) - eventOrder.indexOf(b.when.event));
}

/** The hooks on a step or a group of the main flow. */
export const StepHooks = memo(function StepHooks({ nodeId }: { nodeId: string }): ReactNode {
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  // Subscribing to the step itself would render this on every keystroke.
  const trigger = useDocument(useShallow(({ workflow }) => defaultTrigger(workflow, nodeId)));
  const stepHooks = useDocument(useShallow(({ workflow }) => hooksOnNode(workflow, nodeId)));
  const [request, setRequest] = useState<HookRequest>();
  if (!inMainFlow || !trigger) return null;

  return (
    <div className={styles.ofStep}>
      <div className={styles.line}>
        <h3>Hooks</h3>
        <Button variant="ghost" size="small" icon={Plus} onClick={() => setRequest({ when: trigger })}>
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
