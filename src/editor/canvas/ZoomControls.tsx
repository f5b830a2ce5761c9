import type { ReactNode } from 'react';
import { useStore } from 'reactflow';
import { CommandButton } from '../commands/CommandControls.tsx';
import { resetZoom } from '../scene/camera.ts';
import { Button } from '../ui/Button.tsx';
import styles from './Canvas.module.css';

export function ZoomControls(): ReactNode {
  const percent = useStore(({ transform }) => Math.round(transform[2] * 100));
  return (
    <div className={styles.zoom}>
      <CommandButton id="zoomOut" />
      <Button
        variant="ghost"
        size="small"
        className={styles.percent}
        aria-label={`${percent}%: reset zoom`}
        onClick={resetZoom}
      >
        {percent}%
      </Button>
      <CommandButton id="zoomIn" />
      <CommandButton id="fit" />
      <CommandButton id="layout" />
    </div>
  );
}
