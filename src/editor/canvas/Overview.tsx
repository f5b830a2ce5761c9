import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { EdgeLabelRenderer } from 'reactflow';
import { paintScene } from '../scene/paint.ts';
import { useStepStatuses } from '../store/overlay.ts';
import { useTheme } from '../ui/theme.ts';
import styles from './Canvas.module.css';
import { type DrawnPart, useDrawnPart } from './culling.ts';

/** When zoomed far out, the flow is painted as one picture instead of thousands of elements. */
export function Overview(): ReactNode {
  const drawnPart = useDrawnPart((state) => (state.drawnPart?.overview ? state.drawnPart : undefined));
  const theme = useTheme();
  if (!drawnPart) return null;
  // `EdgeLabelRenderer` is React Flow's layer for content that pans and zooms with the flow.
  return (
    <EdgeLabelRenderer>
      {/* The key has the picture painted again, in the new colours, when the theme changes. */}
      <Picture key={theme} drawnPart={drawnPart} />
    </EdgeLabelRenderer>
  );
}

function Picture({ drawnPart: { scene, area, zoom } }: { drawnPart: DrawnPart }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const stepStatuses = useStepStatuses();
  useLayoutEffect(() => {
    if (canvas.current) paintScene(canvas.current, scene, area, zoom, 'full', stepStatuses);
  }, [scene, area, zoom, stepStatuses]);
  // React Flow scales its content by the zoom. The picture is painted at that zoom already, so `scale` undoes that.
  const style = {
    width: area.width * zoom,
    height: area.height * zoom,
    transform: `translate(${area.x}px, ${area.y}px) scale(${1 / zoom})`,
  };
  return <canvas ref={canvas} className={styles.painted} style={style} data-overview />;
}
