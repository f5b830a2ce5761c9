import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useShallow } from 'zustand/shallow';
import { KINDS, type KindName } from '../workflow/kinds/index.ts';
import { groupBy } from '../workflow/values.ts';
import { endPaletteDrag, startPaletteDrag } from './canvas/gestures/dropping.ts';
import { addableKinds, addKind } from './commands/steps.ts';
import { PALETTE_ENTRIES } from './kinds/entries.ts';
import { KindIcon } from './kinds/KindIcon.tsx';
import styles from './Palette.module.css';
import { panelOnDemand } from './store/on-demand.tsx';
import { useFlow, useView } from './store/view.ts';
import { IconButton } from './ui/Button.tsx';
import { Tooltip } from './ui/Tooltip.tsx';

const ToolPalette = panelOnDemand(() => import('./ToolPalette.tsx'));

export function Palette(): ReactNode {
  const [showsTools, setShowsTools] = useState(false);
  const [hasClosedTools, setHasClosedTools] = useState(false);

  function closeTools(): void {
    setShowsTools(false);
    setHasClosedTools(true);
  }

  if (showsTools) {
    return (
      <div className={styles.wide} data-wide>
        <ToolPalette onClose={closeTools} />
      </div>
    );
  }
  return <StepPalette focusesToolsButton={hasClosedTools} onShowTools={() => setShowsTools(true)} />;
}

interface StepPaletteProps {
  /** When the tools are closed, the button that opened them takes the focus back. */
  focusesToolsButton: boolean;
  onShowTools(): void;
}

function StepPalette({ focusesToolsButton, onShowTools }: StepPaletteProps): ReactNode {
  const inSubFlow = useView(({ flowId }) => flowId !== undefined);
  const addable = useFlow(useShallow((flow) => addableKinds(flow, inSubFlow)));
  const kindsInPaletteOrder = Object.keys(PALETTE_ENTRIES) as KindName[];
  const shown = kindsInPaletteOrder.filter((name) => addable.includes(name) && !PALETTE_ENTRIES[name].isRare);
  const sections = groupBy(shown, (name) => PALETTE_ENTRIES[name].section);
  return (
    <nav className={styles.palette} aria-label="Steps to add">
      {[...sections].map(([heading, kinds]) => (
        <section key={heading}>
          <h2>{heading}</h2>
          {kinds.map((name) => (
            <div key={name} className={styles.entry}>
              <KindButton name={name} />
              {name === 'mcp' && (
                <IconButton
                  size="small"
                  icon={ChevronRight}
                  label="Show tools"
                  autoFocus={focusesToolsButton}
                  onClick={onShowTools}
                />
              )}
            </div>
          ))}
        </section>
      ))}
    </nav>
  );
}

function KindButton({ name }: { name: KindName }): ReactNode {
  return (
    <Tooltip side="right" text={`${KINDS[name].title}: ${KINDS[name].summary}`}>
      <button
        type="button"
        draggable
        aria-label={KINDS[name].title}
        onDragStart={(event) => startPaletteDrag(event, name)}
        onDragEnd={endPaletteDrag}
        onClick={() => addKind(name)}
      >
        <KindIcon type={name} />
        <span>{KINDS[name].title}</span>
      </button>
    </Tooltip>
  );
}
