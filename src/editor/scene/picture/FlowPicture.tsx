import type { ReactNode } from 'react';
import type { Flow } from '../../../workflow/document.ts';
import { isDisabled } from '../../../workflow/flows.ts';
import { CARD, type Point, portOffset, type Rect } from '../../../workflow/geometry.ts';
import { callableName } from '../../../workflow/mcp/tools.ts';
import { holdsAction, isGroup, isNote, kindOf, portsOf, type WorkflowNode } from '../../../workflow/node.ts';
import { replaceVariables } from '../../../workflow/variables.ts';
import { appearanceOf } from '../../kinds/entries.ts';
import { cardTitle, onlyIfCaption, variableCaption } from '../card-title.ts';
import { tokenValue } from '../paint.ts';
import { labelPositionOf } from '../route.ts';
import { captionOf, routeOf, sceneOf } from '../scene.ts';
import { wrapText } from './wrap-text.ts';

// Our web font is not available where the picture is opened.
const FONT = 'system-ui, sans-serif';
const LINE_HEIGHT = 16;
/** The space between a card's text and its left and right edges. */
const PADDING = 10;
/** For each row of a card, the distance from the row's top to the baseline of its first line. */
const BASELINE_OFFSET = { gist: 12, tool: 14, onlyIf: 18 };

/** The whole flow as plain SVG, with no HTML inside, so that any viewer can show it. */
export function FlowPicture({ flow, area }: { flow: Flow; area: Rect }): ReactNode {
  const scene = sceneOf(flow);
  const cards = (wanted: (node: WorkflowNode) => boolean): ReactNode =>
    flow.nodes.filter(wanted).map((node) => {
      const rect = scene.boxes.get(node.id)?.rect;
      return rect && <Card key={node.id} node={node} rect={rect} faded={isDisabled(flow, node)} />;
    });
  return (
    <svg
      xmlns="http://www.w3.org/2000/svg"
      viewBox={`${area.x} ${area.y} ${area.width} ${area.height}`}
      width={area.width}
      height={area.height}
      fontFamily={FONT}
    >
      <title>Workflow</title>
      <rect {...area} fill={tokenValue('--canvas')} />
      {cards(isGroup)}
      <path
        d={scene.links.map((link) => routeOf(scene, link).path).join('')}
        fill="none"
        stroke={tokenValue('--wire')}
        strokeWidth={1.5}
      />
      {scene.links.map((link) => (
        <WireLabel key={link.wire.id} at={labelPositionOf(routeOf(scene, link))} text={captionOf(link)} />
      ))}
      {cards((node) => !isGroup(node))}
    </svg>
  );
}

function WireLabel({ at, text }: { at: Point; text?: string }): ReactNode {
  return (
    text && (
      <text x={at.x} y={at.y - 5} fontSize={11} textAnchor="middle" fill={tokenValue('--text-muted')}>
        {text}
      </text>
    )
  );
}

function fillOf(node: WorkflowNode): string {
  if (isGroup(node)) return 'none';
  return tokenValue(isNote(node) ? '--note' : '--surface-raised');
}

interface CardProps {
  node: WorkflowNode;
  rect: Rect;
}

/** A note shows as much of its text as fits. A step shows two lines, with its variables marked. */
function Gist({ node, rect: { width, height } }: CardProps): ReactNode {
  const text = kindOf(node).gist?.(node.data) ?? '';
  const place = { x: PADDING, y: CARD.head + BASELINE_OFFSET.gist, width: width - 2 * PADDING };
  const linesThatFit = Math.floor((height - CARD.head) / LINE_HEIGHT);
  if (isNote(node)) return <Lines text={text} {...place} lines={linesThatFit} />;
  const marked = replaceVariables(text, (variable) => `‹${variableCaption(variable)}›`);
  return <Lines text={marked} {...place} lines={2} />;
}

function Header({ node, rect: { width } }: CardProps): ReactNode {
  const { icon: Icon, hue } = appearanceOf(node.type);
  const titleLeft = 36;
  return (
    <>
      <Icon x={12} y={12} size={16} color={tokenValue(hue)} />
      <Lines text={cardTitle(node)} x={titleLeft} y={25} width={width - titleLeft - PADDING} size={13} weight={600} />
    </>
  );
}

function ToolRow({ node, rect: { width } }: CardProps): ReactNode {
  if (!holdsAction(node)) return null;
  const tool = callableName(node.data.serverId, node.data.toolName ?? '');
  const top = CARD.head + CARD.gist;
  return <Lines text={tool} x={PADDING} y={top + BASELINE_OFFSET.tool} width={width - 2 * PADDING} lines={2} />;
}

function OnlyIfRow({ node, rect: { width } }: CardProps): ReactNode {
  const caption = onlyIfCaption(node);
  if (!caption) return null;
  // The row goes below the kind's usual content, which by default is the header and the gist.
  const top = kindOf(node).size?.height ?? CARD.head + CARD.gist;
  return (
    <Lines
      text={`Only if ${caption}`}
      x={PADDING}
      y={top + BASELINE_OFFSET.onlyIf}
      width={width - 2 * PADDING}
      lines={2}
    />
  );
}

function Ports({ node, rect: { width } }: CardProps): ReactNode {
  const labelMargin = 12;
  return portsOf(node).map(({ id, label = '' }) => (
    <g key={id} textAnchor="end" transform={`translate(${width} ${portOffset(node, id)})`}>
      <circle r={3.5} fill={tokenValue('--wire')} />
      <Lines text={label} x={-labelMargin} y={4} width={width - 2 * labelMargin} />
    </g>
  ));
}

function Card({ node, rect, faded }: CardProps & { faded: boolean }): ReactNode {
  const { x, y, width, height } = rect;
  // A card that is only a header, such as a start or an end, has fully rounded sides.
  const cornerRadius = height === CARD.head ? 20 : 10;
  return (
    <g transform={`translate(${x} ${y})`} opacity={faded ? 0.5 : undefined} fill={tokenValue('--text')}>
      <rect
        width={width}
        height={height}
        rx={cornerRadius}
        fill={fillOf(node)}
        stroke={tokenValue('--border-strong')}
      />
      <Header node={node} rect={rect} />
      <g fill={tokenValue('--text-muted')}>
        <Gist node={node} rect={rect} />
      </g>
      <ToolRow node={node} rect={rect} />
      <OnlyIfRow node={node} rect={rect} />
      <Ports node={node} rect={rect} />
    </g>
  );
}

interface LinesProps {
  text: string;
  x: number;
  /** The baseline of the first line. */
  y: number;
  width: number;
  /** The most lines to show. */
  lines?: number;
  size?: number;
  weight?: number;
}

function Lines({ text, x, y, width, lines = 1, size = 12, weight = 400 }: LinesProps): ReactNode {
  return wrapText(text, `${weight} ${size}px ${FONT}`, width, lines).map((line, index) => (
    <text key={index} x={x} y={y + index * LINE_HEIGHT} fontSize={size} fontWeight={weight}>
      {line}
    </text>
  ));
}
