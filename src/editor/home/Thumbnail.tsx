import type { ReactNode } from 'react';
import type { Sketch } from '../../storage/outline.ts';
import { boundsOf, centreOf } from '../../workflow/geometry.ts';
import { appearanceOf } from '../kinds/entries.ts';
import styles from './Thumbnail.module.css';

const MARGIN = 40;
/** How far a wire that goes back runs sideways from each of its cards. */
const STUB_LENGTH = 30;
/** A card that is lower than another by more than this is in a later row. */
const MIN_ROW_DISTANCE = 100;
const LANE_ABOVE_ROW = 70;
const LANE_BELOW_ROW = 160;
const MIN_HEIGHT_FOR_ICON = 60;
const ICON_SIZE = 16;
const ICON_SCALE = 3.5;

type SketchWire = Sketch['wires'][number];

function forwardPath({ from, to }: SketchWire): string {
  const middle = (from.x + to.x) / 2;
  return `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
}

/** The height at which a backward wire runs left. */
function laneOf({ from, to }: SketchWire): number {
  const leadsToLaterRow = to.y > from.y + MIN_ROW_DISTANCE;
  if (leadsToLaterRow) return to.y - LANE_ABOVE_ROW;
  const belowTarget = to.y + LANE_BELOW_ROW;
  // A wire that starts even lower runs left at the height of its start.
  return Math.max(belowTarget, from.y);
}

/** The path of a wire that ends to the left of where it starts. It runs left along a horizontal lane. */
function backwardPath(wire: SketchWire): string {
  const { from, to } = wire;
  const outOfSource = `M${from.x} ${from.y}h${STUB_LENGTH}`;
  const alongLane = `V${laneOf(wire)}H${to.x - STUB_LENGTH}`;
  const intoTarget = `V${to.y}h${STUB_LENGTH}`;
  return outOfSource + alongLane + intoTarget;
}

const wirePath = (wire: SketchWire): string => (wire.to.x >= wire.from.x ? forwardPath(wire) : backwardPath(wire));

/** A small picture of a workflow's cards and wires. */
export function Thumbnail({ sketch: { cards, wires }, icons }: { sketch: Sketch; icons?: boolean }): ReactNode {
  const { x, y, width, height } = boundsOf(cards);
  const viewBox = `${x - MARGIN} ${y - MARGIN} ${width + 2 * MARGIN} ${height + 2 * MARGIN}`;
  const iconRadius = (ICON_SIZE * ICON_SCALE) / 2;
  return (
    <svg className={styles.thumbnail} viewBox={viewBox} aria-hidden>
      <path className={styles.wires} d={wires.map(wirePath).join('')} />
      {cards.map(({ kind, ...rect }, index) => {
        const { icon: Icon, hue } = appearanceOf(kind);
        const centre = centreOf(rect);
        return (
          <g key={index} color={`var(${hue})`}>
            <rect className={styles.card} rx={20} {...rect} />
            {icons && rect.height > MIN_HEIGHT_FOR_ICON && (
              <g transform={`translate(${centre.x - iconRadius} ${centre.y - iconRadius}) scale(${ICON_SCALE})`}>
                <Icon size={ICON_SIZE} />
              </g>
            )}
          </g>
        );
      })}
    </svg>
  );
}
