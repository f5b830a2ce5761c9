import { type ReactNode, useLayoutEffect, useRef } from 'react';
import { EdgeLabelRenderer } from 'reactflow';
import { paintScene } from '../scene/paint.ts';
import { useStepStatuses } from '../store/overlay.ts';
import { useTheme } from '../ui/theme.ts';
import styles from './Canvas.module.css';
import { type Stage, useStage } from './culling.ts';

/** When zoomed far out, the flow is painted as one picture instead of thousands of elements. */
export function Overview(): ReactNode {
  const stage = useStage((state) => (state.stage?.overview ? state.stage : undefined));
  const theme = useTheme();
  return (
    stage && (
      <EdgeLabelRenderer>
        <Picture key={theme} stage={stage} />
      </EdgeLabelRenderer>
    )
  );
}

function Picture({ stage: { scene, area, zoom } }: { stage: Stage }): ReactNode {
  const canvas = useRef<HTMLCanvasElement>(null);
  const steps = useStepStatuses();
  useLayoutEffect(() => {
    if (canvas.current) paintScene(canvas.current, scene, area, zoom, 'full', steps);
  }, [scene, area, zoom, steps]);
  // React Flow scales its content by the zoom. The picture is painted at that zoom already, so this cancels it.
  const place = {
    width: area.width * zoom,
    height: area.height * zoom,
    transform: `translate(${area.x}px, ${area.y}px) scale(${1 / zoom})`,
  };
  return <canvas ref={canvas} className={styles.painted} style={place} data-overview />;
}
