import { type ReactNode, useEffect, useState } from 'react';
import { directStepsAsHooks } from '../../../workflow/direct.ts';
import { updateNodeData } from '../../../workflow/edits/nodes.ts';
import { DEFAULT_HOOK_TIMEOUT_SECONDS } from '../../../workflow/hooks.ts';
import type { NodeOf } from '../../../workflow/node.ts';
import { backend } from '../../backend/backend.ts';
import { loadNowAndOnFocus } from '../../backend/timing.ts';
import shared from '../../servers/servers.module.css';
import { countGrant, useCommandTrust } from '../../store/command-trust.ts';
import { applyEdit } from '../../store/document.ts';
import { useView } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout } from '../../ui/Feedback.tsx';
import { Checkbox } from '../../ui/Field.tsx';
import { toastError } from '../../ui/notices.ts';
import { NumberField } from '../fields/NumberField.tsx';

type McpNode = NodeOf<'mcp'>;

async function trustCall(node: McpNode): Promise<void> {
  await backend.local?.trust.grant({ mcpHooks: directStepsAsHooks({ nodes: [node] }) });
  countGrant();
}

function useCallNeedsTrust(node: McpNode): boolean {
  // This counter goes up whenever the user trusts something, which makes the effect check again.
  const grants = useCommandTrust((state) => state.grants);
  const [needsTrust, setNeedsTrust] = useState(false);
  useEffect(() => {
    const { local } = backend;
    const mcpHooks = directStepsAsHooks({ nodes: [node] });
    if (!local || mcpHooks.length === 0) {
      setNeedsTrust(false);
      return;
    }
    return loadNowAndOnFocus(
      // A failed check is ignored, because the editor already says when it cannot reach Runsheet.
      () => local.trust.check({ mcpHooks }).catch(() => undefined),
      (untrusted) => {
        if (untrusted) setNeedsTrust(untrusted.mcpHookIds.length > 0);
      },
    );
  }, [node, grants]);
  return needsTrust;
}

/** Lets the author choose who makes a detailed step's call. It is shown right below that call. */
export function DirectFields({ node }: { node: McpNode }): ReactNode {
  const { direct, timeoutSeconds, mode } = node.data;
  const flowId = useView((view) => view.flowId);
  const inMainFlow = flowId === undefined;
  const needsTrust = useCallNeedsTrust(node);
  const canBeDirect = inMainFlow && mode === 'detailed';
  // If a step is marked as direct where that is not allowed, the checkbox stays, so that the user can clear it.
  if (!direct && !canBeDirect) return null;

  function set(patch: Partial<McpNode['data']>): void {
    applyEdit((workflow) => updateNodeData(workflow, node.id, patch, flowId));
  }

  function setDirect(isDirect: boolean): void {
    if (!isDirect) {
      set({ direct: undefined, timeoutSeconds: undefined });
      return;
    }
    set({ direct: true });
    // The user is looking at the call, so choosing this is their consent.
    trustCall({ ...node, data: { ...node.data, direct: true } }).catch(toastError);
  }

  return (
    <>
      <Checkbox
        label="Direct: Runsheet makes the call"
        hint="It costs no model turn and asks no permission. It uses its own connection, not the agent’s."
        checked={Boolean(direct)}
        onChange={({ target }) => setDirect(target.checked)}
      />
      {inMainFlow && needsTrust && (
        <Callout tone="warning">
          <div className={shared.stack}>
            <p>Runsheet would make the call above with no permission prompt. A run cannot start until you trust it.</p>
            <Button size="small" onClick={() => trustCall(node).catch(toastError)}>
              Trust this call
            </Button>
          </div>
        </Callout>
      )}
      {direct && (
        <NumberField
          label="Timeout in seconds"
          fallback={DEFAULT_HOOK_TIMEOUT_SECONDS}
          value={timeoutSeconds}
          onChange={(seconds) => set({ timeoutSeconds: seconds })}
        />
      )}
    </>
  );
}
