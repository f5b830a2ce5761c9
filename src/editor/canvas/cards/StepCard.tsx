import { Rows3, Shield, ShieldCheck } from 'lucide-react';
import { type CSSProperties, memo, type ReactNode, useEffect, useRef } from 'react';
import { Handle, type NodeProps, Position, useUpdateNodeInternals } from 'reactflow';
import { isDisabled, nodesById } from '../../../workflow/flows.ts';
import { sizeOf } from '../../../workflow/geometry.ts';
import { INPUT_PORT, type Port } from '../../../workflow/kinds/kind.ts';
import { recheckOf } from '../../../workflow/kinds/shell.ts';
import {
  commandOf,
  failureOf,
  holdsAction,
  isStep,
  kindOf,
  loopOf,
  portsOf,
  takesInput,
  type WorkflowNode,
} from '../../../workflow/node.ts';
import { excerpt } from '../../../workflow/values.ts';
import { appearanceOf } from '../../kinds/entries.ts';
import { KindIcon } from '../../kinds/KindIcon.tsx';
import { cardTitle, onlyIfCaption } from '../../scene/card-title.ts';
import { portKey } from '../../scene/scene.ts';
import { useOverlay } from '../../store/overlay.ts';
import { useFlow, useView } from '../../store/view.ts';
import { classes } from '../../ui/classes.ts';
import styles from './Card.module.css';
import { CardBadges, CardFigures } from './CardBadges.tsx';
import { CardTitle, TextWithChips } from './card-text.tsx';
import { McpDetails } from './McpDetails.tsx';

const GIST_LENGTH = 120;
/** The markdown syntax of headings, tick boxes, fences and bold text, which would only waste room on a card. */
const MARKDOWN_MARKS = /^#+ |^- \[[ x]\] |^```.*|\*\*(\w[^*\n]*)\*\*/gm;

/** The pattern's one group holds the words of bold text, which are kept. */
const withoutMarkdownMarks = (text: string): string => text.replace(MARKDOWN_MARKS, '$1');

/** Reads its own step from the store, so that it does not render again when it moves or another step changes. */
export const StepCard = memo(
  function StepCard({ id }: NodeProps): ReactNode {
    const node = useFlow((flow) => nodesById(flow).get(id));
    return node && <Card node={node} />;
  },
  (before, after) => before.id === after.id,
);

/** React Flow measures a card's ports only once, unless it is told that they have changed. */
function useRemeasuredPorts(node: WorkflowNode): void {
  const remeasure = useUpdateNodeInternals();
  const key = portKey(node);
  const measured = useRef(key);
  useEffect(() => {
    if (measured.current !== key) remeasure(node.id);
    measured.current = key;
  }, [key, node.id, remeasure]);
}

/** The shield on a required command. It has a tick if the command is a check, which runs again when files change. */
function RequiredMark({ node }: { node: WorkflowNode }): ReactNode {
  const command = commandOf(node);
  if (!command?.required) return null;
  if (recheckOf(command)) return <ShieldCheck className={styles.trait} role="img" aria-label="Required" />;
  return <Shield className={styles.trait} role="img" aria-label="Required, never repeated" />;
}

function OnlyIfRow({ node }: { node: WorkflowNode }): ReactNode {
  const caption = onlyIfCaption(node);
  if (caption === undefined) return null;
  return (
    <p className={classes(styles.gist, styles.onlyIf)}>
      <b>Only if</b> {excerpt(caption, GIST_LENGTH)}
    </p>
  );
}

/** The beginning of the step's text or, while it has none, what its kind is for. */
function Gist({ node }: { node: WorkflowNode }): ReactNode {
  const kind = kindOf(node);
  const isCode = commandOf(node) !== undefined;
  const text = kind.gist?.(node.data) ?? '';
  const gist = excerpt(isCode ? text : withoutMarkdownMarks(text), GIST_LENGTH);
  if (!gist) {
    return (
      <p className={classes(styles.gist, styles.empty)}>
        <TextWithChips text={kind.summary} />
      </p>
    );
  }
  return (
    <p className={classes(styles.gist, isCode && styles.code)}>
      <TextWithChips text={gist} />
    </p>
  );
}

/** A port with a label gets a row of its own. */
function OutgoingPort({ port: { id, label, role } }: { port: Port }): ReactNode {
  const handle = <Handle id={id} type="source" position={Position.Right} className={styles.handle} />;
  if (label === undefined) return handle;
  return (
    <div className={styles.port} data-role={role}>
      <span>{label}</span>
      {handle}
    </div>
  );
}

function Card({ node }: { node: WorkflowNode }): ReactNode {
  const disabled = useFlow((flow) => isDisabled(flow, node));
  const highlighted = useView((view) => view.highlighted.has(node.id));
  const inMainFlow = useView(({ flowId }) => flowId === undefined);
  // A run records only the steps of the main flow.
  const progress = useOverlay(({ run }) => (inMainFlow ? run?.steps.get(node.id) : undefined));
  useRemeasuredPorts(node);
  return (
    <div
      className={classes(styles.card, !isStep(node) && styles.terminal, disabled && styles.disabled)}
      style={{ height: sizeOf(node).height, '--hue': `var(${appearanceOf(node.type).hue})` } as CSSProperties}
      data-kind={node.type}
      data-progress={progress}
      data-highlighted={highlighted || undefined}
    >
      <div className={styles.head}>
        <KindIcon type={node.type} fails={failureOf(node) !== undefined} />
        <CardTitle text={cardTitle(node)} />
        <RequiredMark node={node} />
        {loopOf(node)?.parallel && <Rows3 className={styles.trait} role="img" aria-label="All items at once" />}
      </div>
      {isStep(node) && <Gist node={node} />}
      {holdsAction(node) && <McpDetails node={node} />}
      <OnlyIfRow node={node} />
      {takesInput(node) && <Handle id={INPUT_PORT} type="target" position={Position.Left} className={styles.handle} />}
      {portsOf(node).map((port) => (
        <OutgoingPort key={port.id} port={port} />
      ))}
      <CardBadges node={node} progress={progress} />
      {progress && isStep(node) && <CardFigures nodeId={node.id} />}
    </div>
  );
}
