import { SlidersHorizontal } from 'lucide-react';
import { type ComponentType, type CSSProperties, type MouseEvent, type ReactNode, useRef } from 'react';
import { useGesture } from './canvas/gesture-state.ts';
import { COMMANDS } from './commands/registry.ts';
import styles from './Editor.module.css';
import { useInspectorWidth, WidthHandle } from './inspector/WidthHandle.tsx';
import { useSelectionInView } from './phone.ts';
import { panelOnDemand } from './store/on-demand.tsx';
import { type PanelName, useView } from './store/view.ts';
import { Button } from './ui/Button.tsx';
import { CrashBoundary } from './ui/CrashBoundary.tsx';

const Inspector = panelOnDemand(() => import('./inspector/Inspector.tsx'), { early: true });

/** The inspector and a panel: side by side, or in a narrow window one in front of the other. */
export function Sidebar(): ReactNode {
  const panel = useView((view) => view.panel);
  const sideInFront = useView((view) => view.front);
  const hasSelection = useView(({ selectedNodes, selectedWires }) => selectedNodes.size + selectedWires.size > 0);
  // Opening the inspector in the middle of a drag would narrow the canvas under the pointer.
  const isSelectedByDrag = useGesture(({ selectedByDrag }) => selectedByDrag);
  const showsInspector = hasSelection && !isSelectedByDrag;
  const showsBoth = showsInspector && panel !== undefined;
  return (
    <div className={styles.sidebar} data-front={showsBoth ? sideInFront : undefined}>
      {showsBoth && <Switcher panel={panel} />}
      {showsInspector && <InspectorPane />}
      {panel && (
        <div className={styles.panel} tabIndex={-1} data-side-panel={panel}>
          <SidePanel name={panel} />
        </div>
      )}
    </div>
  );
}

function Switcher({ panel }: { panel: PanelName }): ReactNode {
  const sideInFront = useView((view) => view.front);
  const sides = [
    { front: 'inspector', title: 'Inspector', icon: SlidersHorizontal },
    { front: 'panel', title: COMMANDS[panel].title, icon: COMMANDS[panel].icon },
  ] as const;
  return (
    <nav className={styles.switcher} aria-label="Beside the canvas">
      {sides.map(({ front, title, icon }) => (
        <Button
          key={front}
          variant="ghost"
          icon={icon}
          aria-pressed={front === sideInFront}
          onClick={() => useView.setState({ front })}
        >
          {title}
        </Button>
      ))}
    </nav>
  );
}

function InspectorPane(): ReactNode {
  const wasClickedSinceOpening = useRef(false);
  const { width } = useInspectorWidth();
  useSelectionInView();

  // The first click of a double click on a card can open the inspector over that card. The second click then lands
  // here. It must not press a control, so it is stopped, and edits the step as the double click would have.
  function redirectDoubleClickFromCard(event: MouseEvent): void {
    const clickCount = event.detail;
    if (clickCount === 1) wasClickedSinceOpening.current = true;
    const isDoubleClickFromCard = clickCount === 2 && !wasClickedSinceOpening.current;
    if (!isDoubleClickFromCard) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === 'click') COMMANDS.edit.run();
  }

  return (
    <div
      className={styles.inspector}
      style={{ '--width': `${width}px` } as CSSProperties}
      onMouseDownCapture={redirectDoubleClickFromCard}
      onClickCapture={redirectDoubleClickFromCard}
    >
      <CrashBoundary>
        <Inspector />
      </CrashBoundary>
      <section aria-label="Inspector edge">
        <WidthHandle />
      </section>
    </div>
  );
}

const PANELS: Record<PanelName, ComponentType> = {
  export: panelOnDemand(() => import('./panels/export/ExportPanel.tsx')),
  problems: panelOnDemand(() => import('./panels/problems/ProblemsPanel.tsx')),
  servers: panelOnDemand(() => import('./panels/servers/ServersPanel.tsx')),
  hooks: panelOnDemand(() => import('./panels/hooks/HooksPanel.tsx')),
  rehearse: panelOnDemand(() => import('./panels/rehearsal/RehearsalPanel.tsx')),
  runs: panelOnDemand(() => import('./panels/run/RunPanel.tsx')),
  changes: panelOnDemand(() => import('./panels/changes/ChangesPanel.tsx')),
  outline: panelOnDemand(() => import('./panels/outline/OutlinePanel.tsx'), { early: true }),
  policy: panelOnDemand(() => import('./panels/policy/PolicyPanel.tsx')),
};

function SidePanel({ name }: { name: PanelName }): ReactNode {
  const Content = PANELS[name];
  return (
    <CrashBoundary key={name}>
      <Content />
    </CrashBoundary>
  );
}
