import {
  Bot,
  CircleHelp,
  Flag,
  GitBranch,
  Group,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquareText,
  Play,
  Plug,
  Route,
  Sparkles,
  Split,
  SquareTerminal,
  StickyNote,
  Workflow,
} from 'lucide-react';
import type { CSSProperties, ReactNode } from 'react';
import { isKindName, type KindName } from '../../workflow/kinds/index.ts';
import styles from './KindIcon.module.css';

interface Look {
  icon: LucideIcon;
  /** A `--hue-*` token. */
  hue: string;
}

const LOOKS: Record<KindName, Look> = {
  start: { icon: Play, hue: '--hue-green' },
  end: { icon: Flag, hue: '--hue-slate' },
  prompt: { icon: MessageSquareText, hue: '--hue-blue' },
  mcp: { icon: Plug, hue: '--hue-teal' },
  subAgent: { icon: Bot, hue: '--hue-violet' },
  skill: { icon: Sparkles, hue: '--hue-pink' },
  subAgentFlow: { icon: Workflow, hue: '--hue-violet' },
  codex: { icon: SquareTerminal, hue: '--hue-slate' },
  ifElse: { icon: Split, hue: '--hue-amber' },
  switch: { icon: Route, hue: '--hue-amber' },
  askUserQuestion: { icon: MessageCircleQuestion, hue: '--hue-orange' },
  branchSession: { icon: GitBranch, hue: '--hue-orange' },
  group: { icon: Group, hue: '--hue-slate' },
  note: { icon: StickyNote, hue: '--hue-amber' },
};

export const lookOf = (type: string): Look => (isKindName(type) ? LOOKS[type] : { icon: CircleHelp, hue: '--danger' });

export function KindIcon({ type }: { type: string }): ReactNode {
  const { icon: Icon, hue } = lookOf(type);
  return <Icon className={styles.chip} style={{ '--hue': `var(${hue})` } as CSSProperties} />;
}
