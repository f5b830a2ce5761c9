import type { ReactNode } from 'react';
import type { Sketch } from '../../storage/outline.ts';
import { boundsOf, centreOf } from '../../workflow/geometry.ts';
import { appearanceOf } from '../kinds/entries.ts';
import styles from './Thumbnail.module.css';

const MARGIN = 40;
const LOOP_DROP = 190;

function wirePath({ from, to }: Sketch['wires'][number]): string {
  if (to.x >= from.x) {
    const middle = (from.x + to.x) / 2;
    return `M${from.x} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${to.x} ${to.y}`;
  }
  // A wire that goes back passes between the rows, or under its own row.
  const lane = to.y > from.y + 100 ? to.y - 70 : Math.max(from.y, to.y + LOOP_DROP - 30);
  return `M${from.x} ${from.y}h30V${lane}H${to.x - 30}V${to.y}h30`;
}

/** A workflow's shape at a glance. */
export function Thumbnail({ sketch: { cards, wires }, icons }: { sketch: Sketch; icons?: boolean }): ReactNode {
  const { x, y, width, height } = boundsOf(cards);
  const viewBox = `${x - MARGIN} ${y - MARGIN} ${width + 2 * MARGIN} ${height + 2 * MARGIN}`;
  return (
    <svg className={styles.thumbnail} viewBox={viewBox} aria-hidden>
      <path className={styles.wires} d={wires.map(wirePath).join('')} />
      {cards.map(({ kind, ...rect }, index) => {
        const { icon: Icon, hue } = appearanceOf(kind);
        const centre = centreOf(rect);
        return (
          <g key={index} color={`var(${hue})`}>
            <rect className={styles.card} rx={20} {...rect} />
            {icons && rect.height > 60 && (
              <g transform={`translate(${centre.x - 28} ${centre.y - 28}) scale(3.5)`}>
                <Icon size={16} />
              </g>
            )}
          </g>
        );
      })}
    </svg>
  );
}
