import { Check, Minus } from 'lucide-react';
import type { ReactNode } from 'react';
import { type McpAction, type McpMode, MODE_TITLES } from '../../workflow/mcp/action.ts';
import { PAGES, type Page, pagesOf } from './progress.ts';
import styles from './Stepper.module.css';

interface StepperProps {
  action: McpAction;
  page: Page;
  /** The last page that can be opened. */
  furthest: Page;
  onOpen(page: Page): void;
}

/** What the user fills in on the Configure page, in each mode. */
const CONFIGURE_CAPTIONS: Record<McpMode, string> = {
  detailed: 'Arguments',
  naturalLanguageParam: 'Description',
  fullNaturalLanguage: 'Task',
};

function pageMark(index: number, { isSkipped, isDone }: { isSkipped: boolean; isDone: boolean }): ReactNode {
  if (isSkipped) return <Minus />;
  return isDone ? <Check /> : index + 1;
}

/** The row of the wizard's pages. Each is a button, with a caption that says what was chosen there. */
export function Stepper({ action, page, furthest, onOpen }: StepperProps): ReactNode {
  const captions: Record<Page, string | undefined> = {
    Mode: MODE_TITLES[action.mode],
    Server: action.serverId,
    Tool: action.toolName,
    Configure: CONFIGURE_CAPTIONS[action.mode],
  };
  const pagesInUse = pagesOf(action);
  const furthestIndex = PAGES.indexOf(furthest);
  return (
    <ol className={styles.stepper} aria-label="Pages">
      {PAGES.map((one, index) => {
        const isSkipped = !pagesInUse.includes(one);
        const isCurrent = one === page;
        const isDone = !isSkipped && !isCurrent && index < furthestIndex;
        const isOutOfReach = !isCurrent && index > furthestIndex;
        const caption = isSkipped ? 'The agent chooses' : captions[one] || 'Not chosen';
        return (
          <li key={one}>
            <button
              type="button"
              aria-current={isCurrent ? 'step' : undefined}
              disabled={isSkipped || isOutOfReach}
              onClick={() => onOpen(one)}
            >
              <span className={styles.mark} data-done={isDone} aria-hidden>
                {pageMark(index, { isSkipped, isDone })}
              </span>
              <b>{one}</b> <span className={styles.choice}>{caption}</span>
            </button>
          </li>
        );
      })}
    </ol>
  );
}
