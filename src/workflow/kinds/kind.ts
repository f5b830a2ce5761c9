import type { Static, TObject } from '@sinclair/typebox';
import type { McpAction } from '../mcp/action.ts';
import type { Finding } from '../problem.ts';
import type { ResultField } from '../results.ts';
import type { Rule } from '../rules.ts';
import type { MapText } from '../values.ts';

export interface Port {
  id: string;
  /**
   * A run leaves by `next` when the step succeeds, and by `failure` when it fails. A `choice` is one of the options or
   * branches of a decision. `each` leads to the body of a for-each.
   */
  role: 'next' | 'choice' | 'failure' | 'each';
  /** A port with a label has a row of its own on the card. */
  label?: string;
}

/** An option of a question, or a branch of a decision. */
export interface Choice {
  id: string;
  label: string;
  condition?: string;
  rule?: Rule;
}

export interface Command {
  command: string;
  env?: Record<string, string>;
  cwd?: string;
  timeoutSeconds?: number;
  required?: boolean;
  recheck?: boolean;
  recheckUndecided?: boolean;
}

export interface ForEachSettings {
  items: string;
  parallel: boolean;
  maxItems: number;
}

/** A skill or an agent that is defined outside the workflow. */
export interface LibraryReference {
  kind: 'skill' | 'agent';
  /** As Claude Code knows it. */
  name: string;
  /** The file that the author picked. */
  path?: string;
}

export const INPUT_PORT = 'input';
export const OUTPUT_PORT = 'output';
export const FAILURE_PORT = 'failure';
export const EACH_PORT = 'each';
export const DONE_PORT = 'done';
export const FAILURE: Port = { id: FAILURE_PORT, role: 'failure', label: 'Failed' };
export const ONE_OUTPUT: Port[] = [{ id: OUTPUT_PORT, role: 'next' }];

/** A card's size is computed from its data, so that culling, placement and layout need no browser. */
export const CARD = {
  width: 208,
  head: 40,
  gist: 42,
  onlyIf: 44,
  mcpDetails: 46,
  port: 24,
  foot: 4,
  terminalWidth: 120,
} as const;

/** What a kind of node is and can do. */
interface KindBehaviour<Data> {
  title: string;
  /** One line for the palette and for agents. */
  summary: string;
  /** `decor` is drawn but never runs, and takes no wires. */
  role: 'start' | 'end' | 'step' | 'decor';
  /** Waits for the user. */
  asksUser?: boolean;
  /** Hands its work to a sub-agent. */
  startsAgent?: boolean;
  /** Runs another workflow, whose results are its result fields. */
  runsWorkflow?: boolean;
  /** It has a result that `outputs` can describe, and it can fail. */
  doesWork?: boolean;
  /** The fields that its result always has. */
  resultFields?: ResultField[];
  /** The card's size without its port rows. For decor, the initial size. Default: room for a title and a gist. */
  size?: { width: number; height: number };
  defaults(): Data;
  /** Default: one output for a start or a step, and none otherwise. */
  ports?(data: Data): Port[];
  /** The stored options or branches, whether or not each has a port. */
  choices?(data: Data): Choice[];
  /** The branches that are tested, in order. The default branch is not among them. */
  cases?(data: Data): Choice[];
  /** The labels of its options, if several of them may be chosen. */
  multipleChoice?(data: Data): string[] | undefined;
  action?(data: Data): McpAction;
  /** Present if Runsheet makes the call of its action itself. */
  directCall?(data: Data): { timeoutSeconds?: number } | undefined;
  /** The shell command that it runs. */
  command?(data: Data): Command;
  /** The permissions that it gives to another agent program that it starts. */
  permits?(data: Data): Record<string, unknown>;
  /** Present if a run fails when it reaches this node. */
  failure?(data: Data): { message: string } | undefined;
  /** The skill that it runs, as Claude Code knows it. */
  runsSkill?(data: Data): string | undefined;
  /** The list over which it repeats its body. */
  loop?(data: Data): ForEachSettings;
  /** The agent or skill that it uses from a file or a plugin, if any. */
  libraryReference?(data: Data, stepName: string): LibraryReference | undefined;
  /** The sub-flow that it runs. */
  subFlowId?(data: Data): string;
  /** Its declarations of free `{{name}}` variables, by name. */
  variables?(data: Data): Record<string, unknown> | undefined;
  /** What the card says under its title. */
  gist?(data: Data): string | undefined;
  /** What it is about. It is shown instead of a title that says nothing. */
  subject?(data: Data): string | undefined;
  /**
   * Applies `change` to the texts that may contain variables. With `includeUnused`, it also changes texts that are
   * stored but not in use.
   */
  mapText?(data: Data, change: MapText, includeUnused: boolean): Data;
  check?(data: Data): Iterable<Finding>;
}

export interface Kind<Data> extends KindBehaviour<Data> {
  /**
   * A sub-flow runs in a sub-agent, which can neither ask the user nor start another agent. Calls of other workflows
   * are not allowed there either.
   */
  mainFlowOnly?: boolean;
}

export function defineKind<Schema extends TObject>(
  schema: Schema,
  behaviour: KindBehaviour<NoInfer<Static<Schema>>>,
): Kind<Static<Schema>> & { schema: Schema } {
  const mainFlowOnly = behaviour.asksUser || behaviour.startsAgent || behaviour.runsWorkflow;
  return { schema, ...behaviour, mainFlowOnly };
}
