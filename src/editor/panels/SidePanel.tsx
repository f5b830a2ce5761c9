import { type ComponentType, lazy, type ReactNode, Suspense } from 'react';
import type { PanelName } from '../store/view.ts';
import { CrashBoundary } from '../ui/CrashBoundary.tsx';

const PANELS: Record<PanelName, ComponentType> = {
  export: lazy(() => import('./export/ExportPanel.tsx')),
  problems: lazy(() => import('./problems/ProblemsPanel.tsx')),
  servers: lazy(() => import('./servers/ServersPanel.tsx')),
  hooks: lazy(() => import('./hooks/HooksPanel.tsx')),
  runs: lazy(() => import('./runs/RunsPanel.tsx')),
  policy: lazy(() => import('./policy/PolicyPanel.tsx')),
};

export function SidePanel({ name }: { name: PanelName }): ReactNode {
  const Content = PANELS[name];
  return (
    <CrashBoundary key={name}>
      <Suspense>
        <Content />
      </Suspense>
    </CrashBoundary>
  );
}
