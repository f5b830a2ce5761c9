import { type ReactNode, useEffect, useState } from 'react';
import { needsOf } from '../../../export/servers.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { nodesById } from '../../../workflow/flows.ts';
import { callOf, isCalledByRunsheet, type McpHook } from '../../../workflow/hooks.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { resolvedCallOf } from '../../../workflow/node.ts';
import type { StepCommand } from '../../../workflow/trust.ts';
import { localApp } from '../../backend/backend.ts';
import { loadNowAndOnFocus } from '../../backend/timing.ts';
import { grantCommands, useCommandTrust } from '../../store/command-trust.ts';
import { useExpanded } from '../../store/expanded.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { toastError } from '../../ui/notices.ts';
import { CommandText } from '../CommandText.tsx';
import styles from '../forms.module.css';

/** What Runsheet runs with no permission prompt. */
interface UnpromptedWork {
  commands: StepCommand[];
  /** Hooks, and direct steps in the form of hooks, because both are trusted in the same way. */
  toolCalls: McpHook[];
}

/** The commands and tool calls that the step `callId` brings in. `expanded` has the called steps in place. */
function unpromptedWorkOfCall(expanded: Workflow, callId: string): UnpromptedWork {
  const call = nodesById(expanded).get(callId);
  const resolved = call && resolvedCallOf(call);
  const stepIds = resolved?.body ?? [];
  const hookIds = resolved?.hookIds ?? [];
  const { commands = [], directSteps = [], mcpHooks = [] } = needsOf(expanded);
  const isInCall = ({ id }: { id: string }): boolean => stepIds.includes(id);
  const hooks = mcpHooks.filter((hook) => hookIds.includes(hook.id) && isCalledByRunsheet(hook));
  return { commands: commands.filter(isInCall), toolCalls: [...directSteps.filter(isInCall), ...hooks] };
}

async function untrustedOf({ commands, toolCalls }: UnpromptedWork): Promise<UnpromptedWork> {
  const { trusted } = await localApp().commands.check({ commands });
  const { mcpHookIds: untrustedIds } = await localApp().trust.check({ mcpHooks: toolCalls });
  return {
    commands: commands.filter((_, index) => !trusted[index]),
    toolCalls: toolCalls.filter(({ id }) => untrustedIds.includes(id)),
  };
}

async function trust({ commands, toolCalls }: UnpromptedWork): Promise<void> {
  await localApp().trust.grant({ mcpHooks: toolCalls });
  await grantCommands({ commands });
}

function describeCall({ name, action }: McpHook): string {
  const { server, tool, arguments: values } = callOf(action);
  return revealHidden(`${name}: ${server} ${tool} ${JSON.stringify(values)}`);
}

/** Asks for trust in the commands and tool calls of a called workflow, with the values that this call gives them. */
export function CalledTrust({ callId }: { callId: string }): ReactNode {
  const expanded = useExpanded(useSettledWorkflow());
  // This counter goes up whenever the user trusts something, which makes the effect check again.
  const grants = useCommandTrust((state) => state.grants);
  const [untrusted, setUntrusted] = useState<UnpromptedWork>();
  useEffect(() => {
    // A failed check is ignored, because the editor already says when it cannot reach Runsheet.
    const check = (): Promise<UnpromptedWork | undefined> =>
      untrustedOf(unpromptedWorkOfCall(expanded, callId)).catch(() => undefined);
    return loadNowAndOnFocus(check, setUntrusted);
  }, [expanded, callId, grants]);

  if (!untrusted || untrusted.commands.length + untrusted.toolCalls.length === 0) return null;
  return (
    <Callout tone="warning">
      <div className={styles.ports}>
        <p>For this call, Runsheet would run these with no permission prompt. They need your trust.</p>
        {untrusted.commands.map((command) => (
          <CommandText key={command.id} command={command} />
        ))}
        {untrusted.toolCalls.map((call) => (
          <CodeBlock key={call.id}>{describeCall(call)}</CodeBlock>
        ))}
        <Button size="small" onClick={() => trust(untrusted).catch(toastError)}>
          Trust these
        </Button>
      </div>
    </Callout>
  );
}
