import { Check, Minus } from 'lucide-react';
import type { ReactNode } from 'react';
import { type McpAction, MODE_TITLES } from '../../workflow/mcp/action.ts';
import { PAGES, type Page, pagesOf } from './progress.ts';
import styles from './Stepper.module.css';

interface StepperProps {
  action: McpAction;
  page: Page;
  /** The last page that can be opened. */
  furthest: Page;
  onOpen(page: Page): void;
}

function pageMark(index: number, isSkipped: boolean, isDone: boolean): ReactNode {
  if (isSkipped) return <Minus />;
  return isDone ? <Check /> : index + 1;
}

export function Stepper({ action, page, furthest, onOpen }: StepperProps): ReactNode {
  const choices: Record<Page, string | undefined> = {
    Mode: MODE_TITLES[action.mode],
    Server: action.serverId,
    Tool: action.toolName,
    Configure: { detailed: 'Arguments', naturalLanguageParam: 'Description', fullNaturalLanguage: 'Task' }[action.mode],
  };
  const furthestIndex = PAGES.indexOf(furthest);
  return (
    <ol className={styles.stepper} aria-label="Pages">
      {PAGES.map((one, index) => {
        const isSkipped = !pagesOf(action).includes(one);
        const isCurrent = one === page;
        const isDone = !isSkipped && !isCurrent && index < furthestIndex;
        const isOutOfReach = !isCurrent && index > furthestIndex;
        return (
          <li key={one}>
            <button
              type="button"
              aria-current={isCurrent ? 'step' : undefined}
              disabled={isSkipped || isOutOfReach}
              onClick={() => onOpen(one)}
            >
              <span className={styles.mark} data-done={isDone} aria-hidden>
                {pageMark(index, isSkipped, isDone)}
              </span>
              <b>{one}</b>{' '}
              <span className={styles.choice}>{isSkipped ? 'The agent chooses' : choices[one] || 'Not chosen'}</span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
