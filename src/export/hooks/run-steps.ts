import { loopKey, type RunCommand, type RunExit, type RunStep, type RunTarget } from '../../engine/plan.ts';
import type { Workflow } from '../../workflow/document.ts';
import { allFlows, groupOf } from '../../workflow/flows.ts';
import type { Transition } from '../../workflow/graph/graph.ts';
import { callOf, DEFAULT_HOOK_TIMEOUT_SECONDS, enabledHooks, textsOfHook } from '../../workflow/hooks.ts';
import type { Port } from '../../workflow/kinds/kind.ts';
import { recheckOf } from '../../workflow/kinds/shell.ts';
import { callableName } from '../../workflow/mcp/tools.ts';
import {
  actionOf,
  asksUser,
  casesOf,
  commandOf,
  directCallOf,
  failureOf,
  isDecision,
  isDirect,
  isFailure,
  isKnown,
  isPrompt,
  isStep,
  loopOf,
  outputsOf,
  portsOf,
  skillRunBy,
  textsOf,
  type WorkflowNode,
} from '../../workflow/node.ts';
import type { Rule } from '../../workflow/rules.ts';
import { findVariables, type Variable, wholeVariable } from '../../workflow/variables.ts';
import { type Jump, limitExitOf, type Plan, type PlannedStep } from '../plan.ts';
import { type ResultUses, resultFormOf } from './result-forms.ts';

/** Names each branch by the plain words of its label. If that name would be ambiguous, it uses the branch's number. */
function branchWords(ports: Port[]): string[] {
  const words = ports.map(
    ({ id, label = id }) =>
      label
        .match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]*/gu)
        ?.slice(0, 8)
        .join(' ') ?? '',
  );
  const isClear = (word: string, index: number): boolean =>
    !/^\d*$/.test(word) &&
    ports.every(
      ({ id }, other) => other === index || (id !== word && words[other]?.toLowerCase() !== word.toLowerCase()),
    );
  return words.map((word, index) => (isClear(word, index) ? word : String(index + 1)));
}

/** By port. The default branch has none, and it is the second of an if/else. */
function rulesOf(node: WorkflowNode): Map<string, Rule | undefined> {
  const cases = casesOf(node);
  return new Map(cases.every(({ rule }) => rule) ? cases.map(({ id, rule }) => [id, rule]) : []);
}

const listVariableOf = (node: WorkflowNode): Variable | undefined => wholeVariable(loopOf(node)?.items.trim());

const questionOf = (node: WorkflowNode): string | undefined =>
  isKnown(node) && node.type === 'askUserQuestion' ? node.data.questionText : undefined;

const isReported = (node: WorkflowNode): boolean =>
  !commandOf(node) && !isDirect(node) && !listVariableOf(node) && rulesOf(node).size === 0;

/** The variables that Runsheet itself must fill in: those of hooks, commands, direct calls, rules, lists and ends. */
export function variablesOfRunsheet(workflow: Workflow, { steps }: Plan): Variable[] {
  const ofSteps = steps.flatMap(({ node }) =>
    commandOf(node) || isDirect(node) || listVariableOf(node) || failureOf(node)
      ? textsOf(node)
      : [...rulesOf(node).values()].flatMap((rule) => [rule?.value ?? '', String(rule?.to ?? '')]),
  );
  return [...enabledHooks(workflow).flatMap(textsOfHook), ...ofSteps].flatMap(findVariables);
}

/**
 * The ids of the steps whose results the variables use. For a for-each, these include the steps that can end an item.
 */
function sourcesOf(variables: Variable[], { steps }: Plan): Set<string> {
  // A for-each's item and index are not results.
  const results = variables.filter(({ scope, field = '' }) => scope === 'steps' && !/^(?:item|index)\b/.test(field));
  const names = new Set(results.flatMap(({ name, path }) => [name, path.slice('steps.'.length)]));
  const sources = new Set(steps.filter(({ node }) => isStep(node) && names.has(node.name)));
  const byId = new Map(steps.map((step) => [step.node.id, step]));
  for (const forEach of sources) {
    const { body } = forEach;
    if (!body) continue;
    // Walks the body backwards, through decisions, to the steps whose result can be an item's last.
    const leadingBack = new Set([forEach.number]);
    const bodySteps = [...body].flatMap((id) => byId.get(id) ?? []);
    for (const step of bodySteps.sort((a, b) => b.number - a.number)) {
      const jumps = [...step.exits.values()].flat();
      if (!jumps.some(({ to }) => leadingBack.has(to))) continue;
      if (isDecision(step.node)) leadingBack.add(step.number);
      else sources.add(step);
    }
  }
  return new Set([...sources].map(({ node }) => node.id));
}

function runCommandOf(node: WorkflowNode): RunCommand | undefined {
  const written = commandOf(node);
  if (!written) return undefined;
  const { command, env, cwd, timeoutSeconds, required } = written;
  const isUndecided = written.recheckUndecided && written.recheck === undefined;
  return { command, env, cwd, timeoutSeconds, required, recheck: isUndecided ? undefined : recheckOf(written) };
}

function runDirectCallOf(node: WorkflowNode): RunStep['direct'] {
  const action = actionOf(node);
  const direct = directCallOf(node);
  if (!action || !direct) return undefined;
  return { call: callOf(action), timeoutSeconds: direct.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS };
}

function agentCallOf(node: WorkflowNode): RunStep['agentCall'] {
  const action = actionOf(node);
  if (action?.mode !== 'detailed' || isDirect(node)) return undefined;
  return { tool: callableName(action.serverId, action.toolName ?? ''), arguments: action.parameterValues ?? {} };
}

const keyOf = ({ connection, to }: Transition): string => loopKey({ wire: connection.id, step: to });

/** The variables in the texts that the agent reads, in every flow. */
function variablesOfAgent(workflow: Workflow, { steps }: Plan): Variable[] {
  const automatic = new Set<WorkflowNode>(steps.map(({ node }) => node).filter((node) => !isReported(node)));
  const agentNodes = allFlows(workflow).flatMap(({ flow }) => flow.nodes.filter((node) => !automatic.has(node)));
  return agentNodes.flatMap(textsOf).flatMap(findVariables);
}

/** The steps as a tracked run stores them. `used` holds the variables that Runsheet itself fills in. */
export function runStepsOf(workflow: Workflow, plan: Plan, used: Variable[]): RunStep[] {
  const { steps } = plan;
  const loops = plan.loops();
  const resultsForRunsheet = sourcesOf(used, plan);
  const resultsForAgent = sourcesOf(variablesOfAgent(workflow, plan), plan);
  const uses: ResultUses = {
    variables: used,
    rules: steps.flatMap(({ node }) => [...rulesOf(node).values()].filter((rule) => rule !== undefined)),
    lists: steps.flatMap(({ node }) => listVariableOf(node) ?? []),
  };
  const idOf = (number: number): string => steps[number]?.node.id ?? '';
  const numbers = new Map(steps.map(({ node, number }) => [node.id, number]));
  const skippedAtLimit = new Set([...loops.limitsAhead.values()].flatMap((ahead) => ahead.steps));

  function targetOf(jump: Jump): RunTarget {
    const { to, transition, maxIterations, whenExhausted, loops: goesBack } = jump;
    const { transitions = [], joins = [] } = loops.rounds.get(transition) ?? {};
    const resets = [...transitions.map(keyOf), ...joins];
    // A wire back to a for-each, from its body or from itself, starts the next item and is no loop.
    const forEachBody = steps[to]?.body;
    const isNextItem = forEachBody && (forEachBody.has(transition.from) || transition.from === transition.to);
    return {
      step: idOf(to),
      wire: transition.connection.id,
      maxIterations,
      whenExhausted: whenExhausted || undefined,
      wayOutAt: limitExitOf(plan, jump)?.step.node.id,
      loops: (goesBack && !isNextItem) || undefined,
      resets: resets.length > 0 ? resets : undefined,
    };
  }

  function jumpsFrom(id: string): Jump[] {
    const step = steps[numbers.get(id) ?? 0];
    return step ? [...step.exits.values()].flat() : [];
  }

  /**
   * Returns the wires of the step's loops, and its most attempts. With a limit of N, a step before the loop's last exit
   * runs up to N + 1 times, and a step after it up to N times.
   */
  function loopAround({ node }: PlannedStep): RunStep['loop'] {
    const around = loops.around(node.id);
    const [only] = around;
    if (!only) return undefined;
    const { members, tail, back } = only;
    const jumps = tail.flatMap(jumpsFrom);
    const isInLoop = (transition: Transition): boolean =>
      transition === back || (members.has(transition.to) && tail.indexOf(transition.to) > 0);
    const limited = jumps.find(({ transition, maxIterations }) => maxIterations !== undefined && isInLoop(transition));
    const wires = around.map((loop) => keyOf(loop.back));
    if (around.length > 1 || !limited?.maxIterations) return { wires };
    const place = tail.indexOf(node.id);
    const { from } = limited.transition;
    const continuesAtLimit = jumps.some(({ whenExhausted, transition }) => whenExhausted && transition.from === from);
    const isAfterLastExit = place > 0 && (!continuesAtLimit || place > tail.indexOf(from));
    const missesLastRound = skippedAtLimit.has(node.id) || isAfterLastExit;
    return { wires, attempts: missesLastRound ? limited.maxIterations : limited.maxIterations + 1 };
  }

  return steps.map((step): RunStep => {
    const { node, title, waitsFor, body = [] } = step;
    const ports = portsOf(node);
    const rules = rulesOf(node);
    const loop = loopOf(node);
    const outputs = outputsOf(node);
    const words = isDecision(node) ? branchWords(ports) : [];
    const exitOf = ({ id, label }: Port, index: number): RunExit => ({
      port: id,
      word: words[index] ?? id,
      label,
      rule: rules.get(id),
      to: (step.exits.get(id) ?? []).map(targetOf),
    });
    const exits = ports.map(exitOf);
    const failure = exits[ports.findIndex(isFailure)];
    const list = listVariableOf(node)?.raw;
    const needsOutput = isReported(node) && (loop !== undefined || resultsForRunsheet.has(node.id));
    const mayGiveOutput = list === undefined && !needsOutput && !isDecision(node);
    const isFreeText = needsOutput && !loop && outputs.length === 0;
    return {
      id: node.id,
      name: node.name,
      word: step.word,
      title,
      group: groupOf(workflow, node)?.id,
      asksUser: asksUser(node) || undefined,
      question: questionOf(node),
      unordered: (plan.byTitle && node.verbatim && isPrompt(node)) || undefined,
      needsOutput: needsOutput || undefined,
      outputForm: isFreeText ? resultFormOf(node.name, uses) : undefined,
      wantsOutput: (mayGiveOutput && resultsForAgent.has(node.id)) || undefined,
      outputs: outputs.length > 0 ? outputs : undefined,
      command: runCommandOf(node),
      direct: runDirectCallOf(node),
      agentCall: agentCallOf(node),
      skill: skillRunBy(node),
      fails: failureOf(node),
      forEach: loop && { list, parallel: loop.parallel, maxItems: loop.maxItems, body: [...body] },
      loop: loopAround(step),
      waitsFor: waitsFor.length > 0 ? waitsFor.map((path) => path.map(idOf)) : undefined,
      runsOnce: loops.runOnce.has(node.id) || undefined,
      exits: exits.filter((exit) => exit !== failure),
      failure,
    };
  });
}
