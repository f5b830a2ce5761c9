import { type LucideIcon, MessageSquareText, SlidersHorizontal, Sparkles } from 'lucide-react';
import { type ReactNode, useId } from 'react';
import { MCP_MODES, type McpMode, MODE_TITLES } from '../../../workflow/mcp/action.ts';
import { Badge } from '../../ui/Feedback.tsx';
import styles from './pages.module.css';

interface ModeCard {
  icon: LucideIcon;
  purpose: string;
  /** An example of what the author enters in this mode. */
  example: { tool?: string; text: string };
  authorSets: string[];
}

const CARDS: Record<McpMode, ModeCard> = {
  detailed: {
    icon: SlidersHorizontal,
    purpose: 'For a call that must be the same on every run. You pick the tool and fill in its exact arguments.',
    example: { tool: 'list_issues', text: 'state: open\nlabel: bug' },
    authorSets: ['Tool', 'Arguments'],
  },
  naturalLanguageParam: {
    icon: MessageSquareText,
    purpose: 'For arguments that depend on the run. You pick the tool and say in words what to pass.',
    example: { tool: 'list_issues', text: '“Open bugs in the area that the last step found.”' },
    authorSets: ['Tool'],
  },
  fullNaturalLanguage: {
    icon: Sparkles,
    purpose: 'For when you know the goal but not the tool. You pick a server and describe the task.',
    example: { text: '“Find out whether anyone has already reported this crash.”' },
    authorSets: [],
  },
};

export function ModePage({ mode, onChoose }: { mode: McpMode; onChoose(mode: McpMode): void }): ReactNode {
  const id = useId();
  return (
    <>
      <div className={styles.lead}>
        <h3>How much do you want to decide yourself?</h3>
        <p className="note">You can switch later without losing anything.</p>
      </div>
      <div className={styles.cards} role="radiogroup" aria-label="Mode">
        {MCP_MODES.map((one) => (
          <ModeOption key={one} group={id} mode={one} isChosen={one === mode} onChoose={onChoose} />
        ))}
      </div>
    </>
  );
}

interface ModeOptionProps {
  /** The name that the radio buttons share. */
  group: string;
  mode: McpMode;
  isChosen: boolean;
  onChoose(mode: McpMode): void;
}

function ModeOption({ group, mode, isChosen, onChoose }: ModeOptionProps): ReactNode {
  const purposeId = useId();
  const { icon: Icon, purpose, example, authorSets } = CARDS[mode];
  return (
    <label className={styles.card}>
      <input
        type="radio"
        name={group}
        checked={isChosen}
        aria-label={MODE_TITLES[mode]}
        aria-describedby={purposeId}
        onChange={() => onChoose(mode)}
      />
      <span className={styles.emblem}>
        <Icon />
      </span>
      <b>{MODE_TITLES[mode]}</b>
      <span id={purposeId} className={styles.purpose}>
        {purpose}
      </span>
      <span className={styles.example}>
        <span>For example</span>
        {example.tool && <code>{example.tool}</code>}
        <span>{example.text}</span>
      </span>
      {['Tool', 'Arguments'].map((part) => (
        <span key={part} className={styles.role}>
          {part}
          {authorSets.includes(part) ? <Badge tone="accent">You</Badge> : <Badge>The agent</Badge>}
        </span>
      ))}
    </label>
  );
}
