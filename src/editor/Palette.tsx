import type { ReactNode } from 'react';
import { useShallow } from 'zustand/shallow';
import { KINDS, type KindName } from '../workflow/kinds/index.ts';
import { groupBy } from '../workflow/values.ts';
import { endPaletteDrag, startPaletteDrag } from './canvas/gestures/dropping.ts';
import { addableKinds, addKind } from './commands/steps.ts';
import { PALETTE_ENTRIES } from './kinds/entries.ts';
import { KindIcon } from './kinds/KindIcon.tsx';
import styles from './Palette.module.css';
import { useFlow, useView } from './store/view.ts';
import { Tooltip } from './ui/Tooltip.tsx';

export function Palette(): ReactNode {
  const inSubFlow = useView(({ flowId }) => flowId !== undefined);
  const addable = useFlow(useShallow((flow) => addableKinds(flow, inSubFlow)));
  const ordered = (Object.keys(PALETTE_ENTRIES) as KindName[]).filter((name) => addable.includes(name));
  return (
    <nav className={styles.palette} aria-label="Steps to add">
      {[...groupBy(ordered, (name) => PALETTE_ENTRIES[name].section)].map(([heading, kinds]) => (
        <section key={heading}>
          <h2>{heading}</h2>
          {kinds.map((name) => (
            <Tooltip key={name} side="right" text={`${KINDS[name].title}: ${KINDS[name].summary}`}>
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
          ))}
        </section>
      ))}
    </nav>
  );
}
