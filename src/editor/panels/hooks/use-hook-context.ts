import { useEffect, useMemo, useState } from 'react';
import { nodesById } from '../../../workflow/flows.ts';
import {
  DEFAULT_HOOK_TIMEOUT_SECONDS,
  isCalledByRunsheet,
  isToolEvent,
  type McpHook,
} from '../../../workflow/hooks.ts';
import { backend } from '../../backend/backend.ts';
import { currentWorkflow } from '../../store/document.ts';
import type { TryContext } from '../../wizard/try/TryItDialog.tsx';

/** A tool pattern that names exactly one tool. */
const SINGLE_TOOL = /^(?:[A-Z]\w*|mcp__[\w-]+__[\w-]+)$/;

/** The values that a hook would get if it fired now. Git is queried only while `isEnabled`. */
export function useHookContext(hook: McpHook, isEnabled: boolean): TryContext {
  const { when, timeoutSeconds = DEFAULT_HOOK_TIMEOUT_SECONDS, expect } = hook;
  const { event, nodeId = '', tool = '' } = when;
  // The hook's rule is tested only when Runsheet makes the call itself.
  const isRuleTested = isCalledByRunsheet(hook);
  const [git, setGit] = useState<{ user?: string; branch?: string }>();
  useEffect(() => {
    // If git cannot be asked, the Try it dialog asks the user for these values.
    if (isEnabled) backend.local?.git({}).then(setGit, () => undefined);
  }, [isEnabled]);
  return useMemo(() => {
    const workflow = currentWorkflow();
    const values = {
      'workflow.name': workflow.name,
      'step.name': nodesById(workflow).get(nodeId)?.name,
      // A pattern that matches several tools does not say which of them would fire the hook.
      'tool.name': isToolEvent(event) && SINGLE_TOOL.test(tool) ? tool : undefined,
      'git.user': git?.user,
      'git.branch': git?.branch,
      timestamp: new Date().toISOString(),
    };
    // A variable with no value here is left out, so that the Try it dialog asks for a sample of it.
    const known = new Map(Object.entries(values).filter(([, value]) => value));
    return { timeoutSeconds, known, expect: isRuleTested ? expect : undefined };
  }, [event, nodeId, tool, timeoutSeconds, expect, isRuleTested, git]);
}
