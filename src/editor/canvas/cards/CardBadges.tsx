import { Check, CircleAlert, TriangleAlert, X, Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { useShallow } from 'zustand/shallow';
import { hooksOn, type McpHook } from '../../../workflow/hooks.ts';
import type { WorkflowNode } from '../../../workflow/node.ts';
import type { Problem } from '../../../workflow/problem.ts';
import { useDocument } from '../../store/document.ts';
import { type HookProgress, type StepProgress, useOverlay } from '../../store/overlay.ts';
import { problemsOfNode, useProblems } from '../../store/problems.ts';
import { useView } from '../../store/view.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { counted } from '../../ui/format.ts';
import type { Tone } from '../../ui/notices.ts';
import styles from './Card.module.css';

const PROGRESS: Record<StepProgress, { label: string; tone: Tone }> = {
  current: { label: 'Running', tone: 'accent' },
  upNext: { label: 'Up next', tone: 'accent' },
  done: { label: 'Done', tone: 'success' },
  failed: { label: 'Failed', tone: 'danger' },
  interrupted: { label: 'Interrupted', tone: 'warning' },
  skipped: { label: 'Skipped', tone: 'neutral' },
  reliable: { label: 'Never failed', tone: 'success' },
  unreliable: { label: 'Failed', tone: 'danger' },
  covered: { label: 'Covered', tone: 'success' },
  partly: { label: 'Partly covered', tone: 'warning' },
  missed: { label: 'Not covered', tone: 'warning' },
};

/** A card shows the first outcome here that any of its hooks has. */
const OUTCOMES_BY_PRIORITY: { outcome: HookProgress; label: string; tone: Tone; icon?: ReactNode }[] = [
  { outcome: 'failed', label: 'failed', tone: 'danger', icon: <X /> },
  { outcome: 'pending', label: 'pending', tone: 'accent' },
  {
    outcome: 'recovered',
    label: 'failed, then passed',
    tone: 'warning',
    icon: (
      <>
        <X />
        <Check />
      </>
    ),
  },
  { outcome: 'passed', label: 'passed', tone: 'success', icon: <Check /> },
];

/** The marks along a card's top edge. */
export function CardBadges({ node, progress }: { node: WorkflowNode; progress?: StepProgress }): ReactNode {
  const flowId = useView((view) => view.flowId);
  const earlierRevision = useView((view) => view.earlier);
  // Problems are those of the present document, so they are hidden while an earlier revision is shown.
  const problems = useProblems((state) => (earlierRevision ? undefined : problemsOfNode(state, node.id, flowId)));
  // Hooks and scenarios know only the steps of the main flow.
  const inMainFlow = flowId === undefined;
  const hooks = useDocument(
    useShallow(({ workflow }) => (inMainFlow ? hooksOn(node, (earlierRevision ?? workflow).mcpHooks) : [])),
  );
  const proposedCount = useOverlay(({ proposedHooks }) => (inMainFlow ? hooksOn(node, proposedHooks).length : 0));
  const failingScenarios = useOverlay((overlay) => (inMainFlow ? overlay.failingScenarios?.get(node.id) : undefined));
  const contents = [node.phase, node.disabled, failingScenarios, progress, hooks.length, proposedCount, problems];
  if (!contents.some(Boolean)) return null;
  return (
    <div className={styles.badges}>
      {node.phase && (
        <Badge title={`Phase: ${node.phase}`} data-phase>
          <span>{node.phase}</span>
        </Badge>
      )}
      {node.disabled && <Badge>Disabled</Badge>}
      {failingScenarios && (
        <Badge tone="danger" title={`Failing from this step on: ${failingScenarios.join(', ')}`} data-differs>
          <X />
          Differs
        </Badge>
      )}
      {progress && <ProgressBadge nodeId={node.id} progress={progress} />}
      {hooks.length > 0 && <HookBadge hooks={hooks} />}
      {proposedCount > 0 && (
        <Badge tone="accent" data-proposed>
          <Zap />+{proposedCount} proposed
        </Badge>
      )}
      {problems && <ProblemsBadge problems={problems} />}
    </div>
  );
}

/** `problems` has the errors first. */
function ProblemsBadge({ problems }: { problems: Problem[] }): ReactNode {
  const isError = problems[0]?.severity === 'error';
  return (
    <Badge
      tone={isError ? 'danger' : 'warning'}
      role="img"
      aria-label={counted(problems.length, 'problem')}
      title={problems.map(({ message }) => message).join('\n')}
      data-problems
    >
      {isError ? <CircleAlert /> : <TriangleAlert />}
      {problems.length}
    </Badge>
  );
}

function ProgressBadge({ nodeId, progress }: { nodeId: string; progress: StepProgress }): ReactNode {
  const count = useOverlay(({ run }) => run?.counts?.get(nodeId));
  const { label, tone } = PROGRESS[progress];
  return (
    <Badge tone={tone} data-status>
      {count ? `${label}, ${count}` : label}
    </Badge>
  );
}

/** What past runs say about a step. */
export function CardFigures({ nodeId }: { nodeId: string }): ReactNode {
  const figures = useOverlay(({ run }) => run?.figures?.get(nodeId));
  return figures && <p className={styles.figures}>{figures}</p>;
}

function describeHook({ name, enabled }: McpHook, progress: HookProgress | undefined): string {
  const subject = enabled ? name : `${name} (disabled)`;
  const label = OUTCOMES_BY_PRIORITY.find(({ outcome }) => outcome === progress)?.label;
  return label ? `${subject}: ${label}` : subject;
}

function HookBadge({ hooks }: { hooks: McpHook[] }): ReactNode {
  const outcomes = useOverlay(useShallow(({ run }) => hooks.map(({ id }) => run?.hooks.get(id))));
  const lines = hooks.map((hook, index) => describeHook(hook, outcomes[index]));
  const mostImportant = OUTCOMES_BY_PRIORITY.find(({ outcome }) => outcomes.includes(outcome));
  return (
    <Badge
      tone={mostImportant?.tone ?? 'accent'}
      role="img"
      aria-label={`Hooks: ${lines.join(', ')}`}
      title={lines.join('\n')}
      data-hooks={mostImportant?.outcome ?? 'idle'}
    >
      <Zap />
      {hooks.length}
      {mostImportant?.icon}
    </Badge>
  );
}
