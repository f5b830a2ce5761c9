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
  Repeat,
  Route,
  Sparkles,
  Split,
  SquareTerminal,
  StickyNote,
  Terminal,
  Workflow,
} from 'lucide-react';
import type { ComponentType } from 'react';
import { isKindName, type KindName } from '../../workflow/kinds/index.ts';
import { CodexForm } from './forms/CodexForm.tsx';
import { CommandForm } from './forms/CommandForm.tsx';
import { AskUserForm, IfElseForm, SwitchForm } from './forms/DecisionForms.tsx';
import { ForEachForm } from './forms/ForEachForm.tsx';
import type { FormProps } from './forms/form.ts';
import { McpForm } from './forms/McpForm.tsx';
import { SkillForm } from './forms/SkillForm.tsx';
import { SubAgentForm } from './forms/SubAgentForm.tsx';
import { SubFlowForm } from './forms/SubFlowForm.tsx';
import { BranchSessionForm, NoteForm, PromptForm, StartForm } from './forms/TextForms.tsx';

interface Look {
  icon: LucideIcon;
  /** A `--hue-*` token. */
  hue: string;
}

interface Entry<Name extends KindName> extends Look {
  /** Its heading in the palette. */
  section: 'Work' | 'Flow' | 'Arrange';
  Form?: ComponentType<FormProps<Name>>;
}

/** What the editor adds to each kind, in the order of the palette. */
export const ENTRIES: { [Name in KindName]: Entry<Name> } = {
  prompt: { section: 'Work', icon: MessageSquareText, hue: '--hue-blue', Form: PromptForm },
  mcp: { section: 'Work', icon: Plug, hue: '--hue-teal', Form: McpForm },
  shell: { section: 'Work', icon: Terminal, hue: '--hue-green', Form: CommandForm },
  subAgent: { section: 'Work', icon: Bot, hue: '--hue-violet', Form: SubAgentForm },
  skill: { section: 'Work', icon: Sparkles, hue: '--hue-pink', Form: SkillForm },
  subAgentFlow: { section: 'Work', icon: Workflow, hue: '--hue-violet', Form: SubFlowForm },
  codex: { section: 'Work', icon: SquareTerminal, hue: '--hue-slate', Form: CodexForm },
  ifElse: { section: 'Flow', icon: Split, hue: '--hue-amber', Form: IfElseForm },
  switch: { section: 'Flow', icon: Route, hue: '--hue-amber', Form: SwitchForm },
  forEach: { section: 'Flow', icon: Repeat, hue: '--hue-amber', Form: ForEachForm },
  askUserQuestion: { section: 'Flow', icon: MessageCircleQuestion, hue: '--hue-orange', Form: AskUserForm },
  branchSession: { section: 'Flow', icon: GitBranch, hue: '--hue-orange', Form: BranchSessionForm },
  start: { section: 'Flow', icon: Play, hue: '--hue-green', Form: StartForm },
  end: { section: 'Flow', icon: Flag, hue: '--hue-slate' },
  group: { section: 'Arrange', icon: Group, hue: '--hue-slate' },
  note: { section: 'Arrange', icon: StickyNote, hue: '--hue-amber', Form: NoteForm },
};

export const lookOf = (type: string): Look =>
  isKindName(type) ? ENTRIES[type] : { icon: CircleHelp, hue: '--danger' };
