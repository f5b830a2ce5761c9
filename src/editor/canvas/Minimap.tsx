import { type CSSProperties, type PointerEvent, type ReactNode, useCallback, useEffect, useMemo, useRef } from 'react';
import { centreOf, encloses, grow, type Rect } from '../../workflow/geometry.ts';
import { centreViewOn, visibleArea } from '../scene/camera.ts';
import { paintScene } from '../scene/paint.ts';
import type { Scene } from '../scene/scene.ts';
import { useStepStatuses } from '../store/overlay.ts';
import { useTheme } from '../ui/theme.ts';
import styles from './Canvas.module.css';
import { useDrawnPart } from './culling.ts';
import { useTransformEffect } from './view-effects.tsx';

const SIZE = { width: 168, height: 108 };
const MAX_SCALE = 0.1;
/** The flow's longer side is this many times as long as the space around the flow. */
const SIDE_TO_PADDING_RATIO = 20;

/** React Flow's minimap would show only the nodes that are rendered, so we paint our own. */
export function Minimap(): ReactNode {
  const scene = useDrawnPart(({ drawnPart }) => drawnPart?.scene);
  const theme = useTheme();
  // The map is painted in the theme's colours, so the key has it painted again when the theme changes.
  return scene && <SceneMap key={theme} scene={scene} />;
}

/** The part of the flow that the map shows, which has `bounds` in its middle, and the scale at which it does. */
function mapArea(bounds: Rect): { area: Rect; scale: number } {
  const padding = Math.max(bounds.width, bounds.height) / SIDE_TO_PADDING_RATIO;
  const padded = grow(bounds, padding);
  const scale = Math.min(MAX_SCALE, SIZE.width / padded.width, SIZE.height / padded.height);
  const [width, height] = [SIZE.width / scale, SIZE.height / scale];
  const { x, y } = centreOf(bounds);
  return { area: { x: x - width / 2, y: y - height / 2, width, height }, scale };
}

/** The style that puts an element over a rectangle of the flow, on a map that shows `area` at `scale`. */
function styleOnMap({ x, y, width, height }: Rect, area: Rect, scale: number): CSSProperties {
  return {
    width: `${Math.round(width * scale)}px`,
    height: `${Math.round(height * scale)}px`,
    transform: `translate(${(x - area.x) * scale}px, ${(y - area.y) * scale}px)`,
  };
}

function SceneMap({ scene }: { scene: Scene }): ReactNode {
  const map = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const viewOutline = useRef<HTMLDivElement>(null);
  const { area, scale } = useMemo(() => mapArea(scene.bounds), [scene]);
  const stepStatuses = useStepStatuses();

  useEffect(() => {
    if (canvas.current) paintScene(canvas.current, scene, area, scale, 'blocks', stepStatuses);
  }, [scene, area, scale, stepStatuses]);

  useTransformEffect(
    useCallback(() => {
      if (!map.current || !viewOutline.current) return;
      const visible = visibleArea();
      // With the whole flow in view, the map would add nothing, and could cover a card.
      map.current.hidden = encloses(visible, scene.bounds);
      Object.assign(viewOutline.current.style, styleOnMap(visible, area, scale));
    }, [scene, area, scale]),
  );

  function centreViewOnPointer(event: PointerEvent<HTMLElement>): void {
    const isMainButtonDown = event.buttons === 1;
    if (!isMainButtonDown) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    const { left, top } = event.currentTarget.getBoundingClientRect();
    centreViewOn({ x: area.x + (event.clientX - left) / scale, y: area.y + (event.clientY - top) / scale });
  }

  return (
    <div
      ref={map}
      className={styles.minimap}
      role="img"
      aria-label="Minimap"
      onPointerDown={centreViewOnPointer}
      onPointerMove={centreViewOnPointer}
    >
      <canvas ref={canvas} />
      <div ref={viewOutline} />
    </div>
  );
}
