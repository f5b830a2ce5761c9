import type { Static } from '@sinclair/typebox';
import { subAgent, subAgentFlow } from './agents.ts';
import { askUserQuestion } from './ask-user-question.ts';
import { branchSession } from './branch-session.ts';
import { ifElse, switchKind } from './branches.ts';
import { codex } from './codex.ts';
import { forEach } from './for-each.ts';
import { mcp } from './mcp.ts';
import { prompt } from './prompt.ts';
import { shell } from './shell.ts';
import { skill } from './skill.ts';
import { end, group, note, start } from './structure.ts';
import { workflowCall } from './workflow-call.ts';

export const KINDS = {
  start,
  end,
  prompt,
  mcp,
  shell,
  subAgent,
  skill,
  subAgentFlow,
  workflow: workflowCall,
  codex,
  ifElse,
  switch: switchKind,
  forEach,
  askUserQuestion,
  branchSession,
  group,
  note,
};

export type KindName = keyof typeof KINDS;
export type DataOf<Name extends KindName> = Static<(typeof KINDS)[Name]['schema']>;

export const KIND_NAMES = Object.keys(KINDS) as KindName[];
export const isKindName = (type: string): type is KindName => Object.hasOwn(KINDS, type);
