import { CALL_PROBLEMS } from './problems/calls.ts';
import type { Definition, Severity } from './problems/definition.ts';
import { EXPORT_PROBLEMS } from './problems/export.ts';
import { FLOW_PROBLEMS } from './problems/flow.ts';
import { HOOK_PROBLEMS, POLICY_PROBLEMS } from './problems/hooks.ts';
import { MCP_PROBLEMS, SERVER_PROBLEMS } from './problems/mcp.ts';
import { SECRET_PROBLEMS } from './problems/secrets.ts';
import { STEP_PROBLEMS } from './problems/steps.ts';
import { VARIABLE_PROBLEMS } from './problems/variables.ts';

/** Every problem that Runsheet reports. A key is a code, or `CODE.case` where one code has several wordings. */
export const PROBLEMS = {
  ...FLOW_PROBLEMS,
  ...STEP_PROBLEMS,
  ...CALL_PROBLEMS,
  ...MCP_PROBLEMS,
  ...SERVER_PROBLEMS,
  ...VARIABLE_PROBLEMS,
  ...HOOK_PROBLEMS,
  ...POLICY_PROBLEMS,
  ...SECRET_PROBLEMS,
  ...EXPORT_PROBLEMS,
};

type Key = keyof typeof PROBLEMS;
type CodeOf<K> = K extends `${infer Code}.${string}` ? Code : K;
type ParamsOf<K extends Key> = Parameters<(typeof PROBLEMS)[K]['message']>[0];
type ProblemCode = CodeOf<Key>;
/** The keys of all the wordings of one code. */
type KeysOf<Code extends ProblemCode> = Key & (Code | `${Code}.${string}`);

export interface Finding {
  /** Stable: programs match on it. */
  code: ProblemCode;
  severity: Severity;
  message: string;
  /** What the message was made from. Read it with `paramsOf`. */
  params?: object;
}

export interface Place {
  nodeId?: string;
  /** The sub-flow that the problem is in; absent for the main flow. */
  flowId?: string;
  hookId?: string;
}

export interface Problem extends Finding, Place {
  /** The message without the words that name its place, if it has any. */
  detail?: string;
  /** The entry of the workflow's `results` that it is in. */
  resultName?: string;
}

export function finding<K extends Key>(key: K, ...[params]: ParamsOf<K> extends object ? [ParamsOf<K>] : []): Finding {
  const { severity, message } = PROBLEMS[key] as Definition<unknown>;
  return { code: key.split('.')[0] as ProblemCode, severity, message: message(params), ...(params && { params }) };
}

/** The parameters of a finding, if it has this code. */
export function paramsOf<Code extends ProblemCode>(found: Finding, code: Code): ParamsOf<KeysOf<Code>> | undefined {
  if (found.code !== code) return undefined;
  // `Finding` does not tie `params` to `code`, but `finding` accepts only the parameters that belong to its key.
  return found.params as ParamsOf<KeysOf<Code>>;
}

/** Gives a problem a place, and puts `words`, which name that place, in front of its message. */
export function withPlace(problem: Problem, words: string, place: Place = {}): Problem {
  return { ...problem, message: `${words}: ${problem.message}`, detail: problem.detail ?? problem.message, ...place };
}

/** A problem as `--json` prints it. */
export const printedProblem = ({ params, detail, resultName, ...printed }: Problem): Problem => printed;

export const hasErrors = (problems: readonly Finding[]): boolean =>
  problems.some(({ severity }) => severity === 'error');
