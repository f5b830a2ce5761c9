import type { Static } from '@sinclair/typebox';
import { askUserQuestion } from './ask-user-question.ts';
import { branchSession } from './branch-session.ts';
import { codex } from './codex.ts';
import { ifElse } from './if-else.ts';
import { mcp } from './mcp.ts';
import { prompt } from './prompt.ts';
import { skill } from './skill.ts';
import { end, group, note, start } from './structure.ts';
import { subAgent } from './sub-agent.ts';
import { subAgentFlow } from './sub-agent-flow.ts';
import { switchKind } from './switch.ts';

export const KINDS = {
  start,
  end,
  prompt,
  mcp,
  subAgent,
  skill,
  subAgentFlow,
  codex,
  ifElse,
  switch: switchKind,
  askUserQuestion,
  branchSession,
  group,
  note,
};

export type KindName = keyof typeof KINDS;
export type DataOf<Name extends KindName> = Static<(typeof KINDS)[Name]['schema']>;

export const KIND_NAMES = Object.keys(KINDS) as KindName[];
export const isKindName = (type: string): type is KindName => Object.hasOwn(KINDS, type);
