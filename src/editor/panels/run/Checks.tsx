import { type ReactNode, useEffect, useState } from 'react';
import type { LaunchCheck, LaunchProblem } from '../../../server/contract.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { messageOf } from '../../../workflow/errors.ts';
import { nodesById } from '../../../workflow/flows.ts';
import type { Command } from '../../../workflow/kinds/kind.ts';
import { commandOf, titleOf } from '../../../workflow/node.ts';
import { bangCommandsOf } from '../../../workflow/opened-text.ts';
import { localApp } from '../../backend/backend.ts';
import { createTaskQueue, nowAndOnFocus } from '../../backend/timing.ts';
import { TrustRequest } from '../../files/TrustRequest.tsx';
import { CommandText } from '../../kinds/CommandText.tsx';
import { useServers } from '../../servers/store.ts';
import { trustCommand, useCommandTrust } from '../../store/command-trust.ts';
import { useDocument } from '../../store/document.ts';
import { useExpanded } from '../../store/expanded.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { callContaining, MAIN_FLOW_ID, revealNode, showPanel } from '../../store/view.ts';
import { Button } from '../../ui/Button.tsx';
import { Callout, Spinner } from '../../ui/Feedback.tsx';
import styles from './Run.module.css';
import { useLaunch } from './store.ts';

const MAX_PROBLEMS_SHOWN = 10;

/** Checking whether a run can start launches a process, so only one such check runs at a time. */
const enqueue = createTaskQueue();

async function requestCheck(workflow: Workflow, file: string): Promise<{ check?: LaunchCheck; failure?: string }> {
  try {
    return { check: await localApp().launches.check({ workflow, file }) };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

/**
 * Asks the server what would keep a run from starting, and stores the reply in `useLaunch`. It asks again when the
 * workflow, trust or servers change, and when the window gets the focus, since the user may have signed in elsewhere.
 */
function useFreshCheck(): { failure?: string; isChecking: boolean; checkAgain(): void } {
  const workflow = useSettledWorkflow();
  const file = useDocument(({ path }) => path);
  const grants = useCommandTrust((state) => state.grants);
  const servers = useServers((state) => state.servers);
  // Each press of "Check again" changes this count, which runs the effect again.
  const [pressCount, setPressCount] = useState(0);
  const [progress, setProgress] = useState<{ failure?: string; isChecking: boolean }>({ isChecking: true });
  useEffect(() => {
    let isOutdated = false;
    async function refresh(): Promise<void> {
      // This call may have waited in the queue behind an earlier one.
      if (isOutdated) return;
      setProgress({ isChecking: true });
      const { check, failure } = await requestCheck(workflow, file);
      if (isOutdated) return;
      useLaunch.setState({ check });
      setProgress({ isChecking: false, failure });
    }
    const stop = nowAndOnFocus(() => enqueue(refresh));
    return () => {
      isOutdated = true;
      stop();
    };
  }, [workflow, file, grants, servers, pressCount]);
  return { ...progress, checkAgain: () => setPressCount(pressCount + 1) };
}

/** Lists what keeps a run from starting, and what will fail in it. A button leads to the fix, where there is one. */
export function Checks(): ReactNode {
  const { failure, isChecking, checkAgain } = useFreshCheck();
  const { blockers = [], warnings = [] } = useLaunch((state) => state.check) ?? {};
  const problems = [...blockers, ...warnings];
  if (problems.length === 0 && !failure) return null;
  return (
    <section className="stack" aria-label="Before the run">
      <h3>{blockers.length > 0 ? 'The run cannot start yet' : 'Before you run'}</h3>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {problems.slice(0, MAX_PROBLEMS_SHOWN).map((problem, index) => (
        <ProblemNotice key={index} problem={problem} isBlocker={index < blockers.length} />
      ))}
      {problems.length > MAX_PROBLEMS_SHOWN && <p className="note">And {problems.length - MAX_PROBLEMS_SHOWN} more.</p>}
      <div className={styles.buttons}>
        <Button size="small" onClick={checkAgain}>
          Check again
        </Button>
        {isChecking && <Spinner label="Checking" />}
      </div>
    </section>
  );
}

/** The place in the editor where the user can fix a problem, or read what they are asked to trust. */
function remedyOf(problem: LaunchProblem): { label: string; open(): void } | undefined {
  const { code, nodeId, flowId, hookId } = problem;
  if (code.startsWith('EXPORT_SERVER_')) return { label: 'Open Servers', open: () => showPanel('servers') };
  // A called workflow's steps and hooks are not in this document, so the step that calls it stands for them.
  const stepOrHookId = nodeId ?? hookId;
  const call = stepOrHookId && callContaining(stepOrHookId);
  if (call) return { label: 'Show the step', open: () => revealNode(call.id, MAIN_FLOW_ID) };
  if (hookId !== undefined) return { label: 'Open Hooks', open: () => showPanel('hooks') };
  if (nodeId !== undefined) return { label: 'Show the step', open: () => revealNode(nodeId, flowId) };
  return undefined;
}

function UntrustedCommand({ title, command }: { title: string; command: Command }): ReactNode {
  return (
    <Callout tone="danger">
      <div className="stack">
        <p>Runsheet would run the command of “{title}” with no permission prompt. Read it, then trust it.</p>
        <CommandText command={command} />
      </div>
      <Button size="small" className={styles.remedy} onClick={() => trustCommand(command)}>
        Trust this command
      </Button>
    </Callout>
  );
}

function ProblemNotice({ problem, isBlocker }: { problem: LaunchProblem; isBlocker: boolean }): ReactNode {
  const workflow = useSettledWorkflow();
  const expanded = useExpanded(workflow);
  // Without a hook id, this problem is about the workflow's shell commands, and not about an MCP hook.
  if (problem.code === 'EXPORT_HOOKS_UNTRUSTED' && problem.hookId === undefined) {
    return <TrustRequest slashCommandOptions={workflow.slashCommandOptions} bangCommands={bangCommandsOf(expanded)} />;
  }
  const node = problem.nodeId === undefined ? undefined : nodesById(expanded).get(problem.nodeId);
  const command = node && commandOf(node);
  if (problem.code === 'EXPORT_COMMAND_UNTRUSTED' && node && command) {
    return <UntrustedCommand title={titleOf(node)} command={command} />;
  }
  const remedy = remedyOf(problem);
  return (
    <Callout tone={isBlocker ? 'danger' : 'warning'}>
      <p className={styles.text}>{problem.message}</p>
      {remedy && (
        <Button size="small" className={styles.remedy} onClick={remedy.open}>
          {remedy.label}
        </Button>
      )}
    </Callout>
  );
}
