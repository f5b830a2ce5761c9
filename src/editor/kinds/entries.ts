import {
  Bot,
  CircleHelp,
  FileSymlink,
  Flag,
  GitBranch,
  Group,
  type LucideIcon,
  MessageCircleQuestion,
  MessageSquareText,
  Play,
  Plug,
  Repeat,
  Route,
  Sparkles,
  Split,
  SquareTerminal,
  StickyNote,
  Terminal,
  Workflow,
} from 'lucide-react';
import { isKindName, type KindName } from '../../workflow/kinds/index.ts';

interface Appearance {
  icon: LucideIcon;
  /** A `--hue-*` token. */
  hue: string;
}

interface PaletteEntry extends Appearance {
  /** Its heading in the palette. */
  section: 'Work' | 'Flow' | 'Arrange';
  /** Few workflows use the kind, so only the add menu offers it. That keeps the palette short. */
  isRare?: boolean;
}

/** The icon, colour and section of each kind, in the order of the palette. */
export const PALETTE_ENTRIES: Record<KindName, PaletteEntry> = {
  prompt: { section: 'Work', icon: MessageSquareText, hue: '--hue-blue' },
  mcp: { section: 'Work', icon: Plug, hue: '--hue-teal' },
  shell: { section: 'Work', icon: Terminal, hue: '--hue-green' },
  subAgent: { section: 'Work', icon: Bot, hue: '--hue-violet' },
  skill: { section: 'Work', icon: Sparkles, hue: '--hue-pink' },
  subAgentFlow: { section: 'Work', icon: Workflow, hue: '--hue-violet' },
  workflow: { section: 'Work', icon: FileSymlink, hue: '--hue-blue' },
  codex: { section: 'Work', icon: SquareTerminal, hue: '--hue-slate', isRare: true },
  ifElse: { section: 'Flow', icon: Split, hue: '--hue-amber' },
  switch: { section: 'Flow', icon: Route, hue: '--hue-amber' },
  forEach: { section: 'Flow', icon: Repeat, hue: '--hue-amber' },
  askUserQuestion: { section: 'Flow', icon: MessageCircleQuestion, hue: '--hue-orange' },
  branchSession: { section: 'Flow', icon: GitBranch, hue: '--hue-orange' },
  start: { section: 'Flow', icon: Play, hue: '--hue-green' },
  end: { section: 'Flow', icon: Flag, hue: '--hue-slate' },
  group: { section: 'Arrange', icon: Group, hue: '--hue-slate' },
  note: { section: 'Arrange', icon: StickyNote, hue: '--hue-amber' },
};

export const appearanceOf = (type: string): Appearance =>
  isKindName(type) ? PALETTE_ENTRIES[type] : { icon: CircleHelp, hue: '--danger' };
