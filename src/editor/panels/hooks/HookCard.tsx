import { ArrowDown, ArrowUp, Pencil, Play, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { moveHook, putHook, removeHook } from '../../../workflow/edits/hooks.ts';
import { isCalledByRunsheet, isToolEvent, type McpHook } from '../../../workflow/hooks.ts';
import { intentOf, type McpAction } from '../../../workflow/mcp/action.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { ruleInWords } from '../../../workflow/rules.ts';
import { backend } from '../../backend/backend.ts';
import { healthOf } from '../../servers/health.ts';
import { useServers } from '../../servers/store.ts';
import { applyAndNotify, applyEdit } from '../../store/document.ts';
import { dialogOnDemand } from '../../store/on-demand.tsx';
import { useProblems } from '../../store/problems.ts';
import { Button, IconButton } from '../../ui/Button.tsx';
import { Badge, Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { distinctFindings, toneOf } from '../../ui/severity.ts';
import { ProblemFixes } from '../problems/ProblemFixes.tsx';
import styles from './Hooks.module.css';
import { callTitle } from './triggers.ts';
import { trustHook } from './trust.ts';
import { useHookContext } from './use-hook-context.ts';

const TryItDialog = dialogOnDemand(() => import('../../wizard/try/TryItDialog.tsx'));

const EARLIER = -1;
const LATER = 1;

interface HookCardProps {
  hook: McpHook;
  /** The hooks on its trigger, in order. */
  siblings: McpHook[];
  isUntrusted: boolean;
  onEdit(): void;
}

export function HookCard({ hook, siblings, isUntrusted, onEdit }: HookCardProps): ReactNode {
  const { id, name, enabled, required, action } = hook;
  const health = useServers((state) => healthOf(state, action));
  const [isTryItOpen, setTryItOpen] = useState(false);
  const context = useHookContext(hook, isTryItOpen);
  const needsTrust = isUntrusted && enabled && isCalledByRunsheet(hook);

  function remove(): void {
    applyAndNotify(`Deleted the hook “${name}”`, (workflow) => removeHook(workflow, id));
  }

  return (
    <li className={styles.card} aria-label={`Hook ${name}`} data-off={!enabled || undefined}>
      <div className={styles.line}>
        <label className={styles.switch}>
          <input
            type="checkbox"
            aria-label={`Enable ${name}`}
            checked={enabled}
            onChange={({ target }) => applyEdit((workflow) => putHook(workflow, { ...hook, enabled: target.checked }))}
          />
          {name}
        </label>
        {required && <Badge tone="accent">Required</Badge>}
        {!enabled && <Badge>Disabled</Badge>}
        {enabled && health.tone !== 'success' && <Badge tone={health.tone}>{health.label}</Badge>}
      </div>
      <HookFacts hook={hook} />
      <HookProblems hookId={id} />
      {needsTrust && <TrustWarning hook={hook} />}
      <div className={styles.actions}>
        <Button size="small" icon={Pencil} onClick={onEdit}>
          Edit
        </Button>
        {!backend.browser && (
          <Button size="small" icon={Play} onClick={() => setTryItOpen(true)}>
            Fire once
          </Button>
        )}
        {/* This empty span grows, and pushes the remaining buttons to the right. */}
        <span />
        {siblings.length > 1 && <MoveButtons hook={hook} siblings={siblings} />}
        <IconButton icon={Trash2} label="Delete hook" size="small" onClick={remove} />
      </div>
      {isTryItOpen && <TryItDialog action={action} hook={context} onClose={() => setTryItOpen(false)} />}
    </li>
  );
}

function TrustWarning({ hook }: { hook: McpHook }): ReactNode {
  return (
    <Callout tone="warning">
      <div className={styles.stack}>
        <p>Runsheet would make this call with no permission prompt. It fails until you trust it.</p>
        <ActionSummary action={hook.action} />
        <Button size="small" onClick={() => trustHook(hook)}>
          Trust this hook
        </Button>
      </div>
    </Callout>
  );
}

function MoveButtons({ hook, siblings }: Pick<HookCardProps, 'hook' | 'siblings'>): ReactNode {
  const isFirst = hook === siblings[0];
  const isLast = hook === siblings.at(-1);
  // The buttons use `aria-disabled`, because a button with `disabled` would lose the keyboard focus.
  return (
    <>
      <IconButton
        icon={ArrowUp}
        label="Run earlier"
        size="small"
        aria-disabled={isFirst}
        onClick={() => applyEdit((workflow) => moveHook(workflow, hook.id, EARLIER))}
      />
      <IconButton
        icon={ArrowDown}
        label="Run later"
        size="small"
        aria-disabled={isLast}
        onClick={() => applyEdit((workflow) => moveHook(workflow, hook.id, LATER))}
      />
    </>
  );
}

/** The server and tool of a hook. Where the agent chooses, it lists the tools that the hook allows. */
function calledToolsOf({ action, tools = [] }: McpHook): string {
  const hasToolList = action.mode === 'fullNaturalLanguage' && tools.length > 0;
  return hasToolList ? `${action.serverId} · ${tools.join(', ')}` : callTitle(action);
}

function originInWords({ plugin, policy }: NonNullable<McpHook['origin']>): string {
  return policy ? `The ${plugin} plugin, by the policy ${policy}` : `The ${plugin} plugin`;
}

function HookFacts({ hook }: { hook: McpHook }): ReactNode {
  const { when, reason, origin, failureCriteria } = hook;
  const caller = isCalledByRunsheet(hook) ? 'Runsheet calls' : 'The agent calls';
  const facts = {
    'On tools': isToolEvent(when.event) && when.tool,
    [caller]: calledToolsOf(hook),
    Why: reason,
    'Passes if': hook.expect && ruleInWords(hook.expect),
    // These criteria are text for the agent to judge, so they have no effect on a call that Runsheet makes.
    'Fails if': !isCalledByRunsheet(hook) && failureCriteria,
    From: origin && originInWords(origin),
  };
  const presentFacts = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl className={styles.facts}>
      {presentFacts.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function HookProblems({ hookId }: { hookId: string }): ReactNode {
  const problems = useProblems(({ all }) => all).filter((problem) => problem.hookId === hookId);
  return distinctFindings(problems).map((problem) => (
    <Callout key={problem.message} tone={toneOf(problem.severity)}>
      {problem.detail ?? problem.message}
      <ProblemFixes problem={problem} />
    </Callout>
  ));
}

/** The arguments of a call, or the task for the agent. */
export function ActionSummary({ action }: { action: McpAction }): ReactNode {
  const intent = intentOf(action);
  if (intent !== undefined) return <blockquote className={styles.quote}>{intent}</blockquote>;
  return <CodeBlock>{revealHidden(JSON.stringify(action.parameterValues ?? {}, null, 2))}</CodeBlock>;
}
