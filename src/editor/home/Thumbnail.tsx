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

/**
 * The path of a wire that ends to the left of where it starts. It runs left along a horizontal lane. The lane is above
 * the target if that is in a later row, and otherwise below the target.
 */
function backwardPath({ from, to }: SketchWire): string {
  const leadsToLaterRow = to.y > from.y + MIN_ROW_DISTANCE;
  const laneY = leadsToLaterRow ? to.y - LANE_ABOVE_ROW : Math.max(from.y, to.y + LANE_BELOW_ROW);
  return `M${from.x} ${from.y}h${STUB_LENGTH}V${laneY}H${to.x - STUB_LENGTH}V${to.y}h${STUB_LENGTH}`;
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
