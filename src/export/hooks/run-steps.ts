import { loopKey, type RunCommand, type RunExit, type RunStep, type RunTarget } from '../../engine/plan.ts';
import type { Workflow } from '../../workflow/document.ts';
import { allFlows, groupOf } from '../../workflow/flows.ts';
import type { Transition } from '../../workflow/graph/graph.ts';
import type { Loop, Loops } from '../../workflow/graph/loops.ts';
import { callOf, DEFAULT_HOOK_TIMEOUT_SECONDS, enabledHooks, textsOfHook } from '../../workflow/hooks.ts';
import { implicitFieldOf, implicitFieldsOf } from '../../workflow/implicit-fields.ts';
import type { Port } from '../../workflow/kinds/kind.ts';
import { recheckOf } from '../../workflow/kinds/shell.ts';
import { callableName, isReadOnly } from '../../workflow/mcp/tools.ts';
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
  multipleChoiceOf,
  onlyIfOf,
  outputsOf,
  portsOf,
  resolvedCallOf,
  skillRunBy,
  textsOf,
  textsOfWork,
  type WorkflowNode,
} from '../../workflow/node.ts';
import type { Output } from '../../workflow/results.ts';
import { CHOSEN } from '../../workflow/results.ts';
import { partsOf, type Rule, textsOfRule } from '../../workflow/rules.ts';
import { groupBy, unlessEmpty } from '../../workflow/values.ts';
import { findVariables, stepPath, type Variable, wholeVariable } from '../../workflow/variables.ts';
import { type Jump, limitExitOf, type Plan, type PlannedStep } from '../plan.ts';
import { CHOICES_FORM, type ResultUses, resultFormOf } from './result-forms.ts';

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

/** The rules that Runsheet applies at a step: that of its `onlyIf`, and those of its branches. */
const appliedRules = (node: WorkflowNode): (Rule | undefined)[] => [onlyIfOf(node)?.rule, ...rulesOf(node).values()];

const listVariableOf = (node: WorkflowNode): Variable | undefined => wholeVariable(loopOf(node)?.items.trim());

const questionOf = (node: WorkflowNode): string | undefined =>
  isKnown(node) && node.type === 'askUserQuestion' ? node.data.questionText : undefined;

function isEdgeOfCall(node: WorkflowNode): boolean {
  const { body, returns } = resolvedCallOf(node) ?? {};
  return body !== undefined || returns !== undefined;
}

/** A rehearsal may answer a call as one step, and then gives its results as that step's fields. */
function runOutputsOf(node: WorkflowNode): Output[] {
  const fields = isEdgeOfCall(node) ? undefined : resolvedCallOf(node)?.fields;
  return fields?.map((field) => ({ ...field, type: field.type ?? 'string' })) ?? outputsOf(node);
}

const isReported = (node: WorkflowNode): boolean =>
  !isEdgeOfCall(node) && !commandOf(node) && !isDirect(node) && !listVariableOf(node) && rulesOf(node).size === 0;

/** The variables that Runsheet itself must fill in: those of hooks, commands, direct calls, rules, lists and ends. */
export function variablesOfRunsheet(workflow: Workflow, { steps }: Plan): Variable[] {
  const ofSteps = steps.flatMap(({ node }) => {
    const isFilledByRunsheet = commandOf(node) || isDirect(node) || listVariableOf(node) || failureOf(node);
    return [...(isFilledByRunsheet ? textsOfWork(node) : []), ...appliedRules(node).flatMap(textsOfRule)];
  });
  return [...enabledHooks(workflow).flatMap(textsOfHook), ...ofSteps].flatMap(findVariables);
}

/** The names of the steps whose results the variables use. */
function sourceNamesOf(variables: Variable[]): string[] {
  // A for-each's item and index are not results.
  const results = variables.filter(({ scope, field = '' }) => scope === 'steps' && !/^(?:item|index)\b/.test(field));
  return results.flatMap(({ name, path }) => [name, path.slice('steps.'.length)]);
}

/**
 * The ids of the steps whose results the variables use. For a for-each, these include the steps that can end an item.
 * For a call, they include the steps that its results come from.
 */
function sourcesOf(variables: Variable[], { steps }: Plan): Set<string> {
  const byName = groupBy(
    steps.filter(({ node }) => isStep(node)),
    ({ node }) => node.name,
  );
  const stepsUsedBy = (uses: Variable[]): PlannedStep[] =>
    sourceNamesOf(uses).flatMap((name) => byName.get(name) ?? []);
  const endsByCall = new Map(steps.map((step) => [resolvedCallOf(step.node)?.returns?.callId, step]));
  const sources = new Set(stepsUsedBy(variables));
  const byId = new Map(steps.map((step) => [step.node.id, step]));
  for (const source of sources) {
    const { node, body } = source;
    const end = resolvedCallOf(node)?.returns ? source : endsByCall.get(node.id);
    for (const step of end ? stepsUsedBy(textsOf(end.node).flatMap(findVariables)) : []) sources.add(step);
    if (!body) continue;
    // Walks the body backwards, through decisions, to the steps whose result can be an item's last.
    const leadingBack = new Set([source.number]);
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
  const timeoutSeconds = direct.timeoutSeconds ?? DEFAULT_HOOK_TIMEOUT_SECONDS;
  return { call: callOf(action), timeoutSeconds, readOnly: isReadOnly(action) || undefined };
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
  const conditions = steps.flatMap(({ node }) => onlyIfOf(node)?.condition ?? []);
  return [...agentNodes.flatMap(textsOfWork), ...conditions].flatMap(findVariables);
}

/** Runsheet knows how a step or an item ended without being given a result. */
function withoutOutcomes(variables: Variable[], { steps }: Plan): Variable[] {
  const nodesByName = new Map(steps.map(({ node }) => [node.name, node]));
  return variables.filter(({ scope, name, field }) => {
    const node = scope === 'steps' ? nodesByName.get(name) : undefined;
    return !node || field === CHOSEN || !implicitFieldOf(node, field);
  });
}

function usedImplicitFields(node: WorkflowNode, { usedPaths }: PlanFacts): string[] {
  const names = implicitFieldsOf(node).map(({ name }) => name);
  return names.filter((name) => usedPaths.has(stepPath(node.name, name)));
}

function runOnlyIfOf(workflow: Workflow, node: WorkflowNode, { steps }: Plan): RunStep['onlyIf'] {
  const onlyIf = onlyIfOf(node);
  if (!onlyIf) return undefined;
  if (onlyIf.rule) return { rule: onlyIf.rule };
  const hasHookBefore = enabledHooks(workflow).some(
    ({ when }) => when.event === 'beforeStep' && when.nodeId === node.id,
  );
  // The items of a parallel for-each begin together, so their hooks fire before the agent can judge any of them.
  const isParallelItem = steps.some((step) => loopOf(step.node)?.parallel && step.body?.has(node.id));
  const judgedFirst = !isReported(node) || (hasHookBefore && !isParallelItem);
  return { condition: onlyIf.condition, judgedFirst: judgedFirst || undefined };
}

/** What is worked out once, for all steps of a plan. */
interface PlanFacts {
  plan: Plan;
  loops: Loops;
  stepsById: Map<string, PlannedStep>;
  /** The ids of the steps that a loop leaves out once its limit is reached. */
  skippedAtLimit: Set<string>;
  /** The ids of the steps whose results Runsheet itself fills in somewhere. */
  resultsForRunsheet: Set<string>;
  /** The ids of the steps whose results are used in a text that the agent reads. */
  resultsForAgent: Set<string>;
  uses: ResultUses;
  /** The paths of the variables that Runsheet or the agent uses. */
  usedPaths: Set<string>;
}

/** The steps as a tracked run stores them. `used` holds the variables that Runsheet itself fills in. */
export function runStepsOf(workflow: Workflow, plan: Plan, used: Variable[]): RunStep[] {
  const { steps } = plan;
  const loops = plan.loops();
  const usedByAgent = variablesOfAgent(workflow, plan);
  const usedBySteps = steps.flatMap(({ node }) => textsOf(node)).flatMap(findVariables);
  const resultsUsed = withoutOutcomes(used, plan);
  const facts: PlanFacts = {
    plan,
    loops,
    stepsById: new Map(steps.map((step) => [step.node.id, step])),
    skippedAtLimit: new Set([...loops.limitsAhead.values()].flatMap((ahead) => ahead.steps)),
    resultsForRunsheet: sourcesOf(resultsUsed, plan),
    resultsForAgent: sourcesOf(withoutOutcomes(usedByAgent, plan), plan),
    usedPaths: new Set([...used, ...usedByAgent, ...usedBySteps].map(({ path }) => path)),
    uses: {
      variables: resultsUsed,
      rules: steps.flatMap(({ node }) => appliedRules(node).flatMap(partsOf)),
      lists: steps.flatMap(({ node }) => listVariableOf(node) ?? []),
    },
  };
  return steps.map((step) => runStepOf(workflow, step, facts));
}

/** A flag that is false and a list that is empty become undefined, which keeps them out of the exported file. */
function runStepOf(workflow: Workflow, step: PlannedStep, facts: PlanFacts): RunStep {
  const { plan, loops } = facts;
  const { node } = step;
  const { body, returns } = resolvedCallOf(node) ?? {};
  const waitsFor = step.waitsFor.map((path) => path.map((number) => idAt(plan, number)));
  return {
    id: node.id,
    name: node.name,
    word: step.word,
    title: step.title,
    group: groupOf(workflow, node)?.id,
    asksUser: asksUser(node) || undefined,
    question: questionOf(node),
    unordered: (plan.byTitle && node.verbatim && isPrompt(node) && !node.onlyIf) || undefined,
    ...outputFieldsOf(node, facts),
    implicitFields: unlessEmpty(usedImplicitFields(node, facts)),
    options: multipleChoiceOf(node),
    onlyIf: runOnlyIfOf(workflow, node, plan),
    command: runCommandOf(node),
    direct: runDirectCallOf(node),
    agentCall: agentCallOf(node),
    skill: skillRunBy(node),
    fails: failureOf(node),
    forEach: runForEachOf(step),
    call: body && { body, secretInputs: resolvedCallOf(node)?.secretInputs },
    returns: returns && { call: returns.callId, results: returns.results },
    loop: loopAround(node.id, facts),
    waitsFor: unlessEmpty(waitsFor),
    runsOnce: (loops.runOnce.has(node.id) && !returns) || undefined,
    ...exitFieldsOf(step, facts),
  };
}

const idAt = ({ steps }: Plan, number: number): string => steps[number]?.node.id ?? '';

/** Says whether the agent's report of a step must or may give a result, and in what form. */
function outputFieldsOf(
  node: WorkflowNode,
  { resultsForRunsheet, resultsForAgent, uses }: PlanFacts,
): Pick<RunStep, 'needsOutput' | 'outputForm' | 'wantsOutput' | 'outputs'> {
  const outputs = unlessEmpty(runOutputsOf(node));
  const isForEach = loopOf(node) !== undefined;
  const needsOutput = isReported(node) && (isForEach || resultsForRunsheet.has(node.id));
  if (needsOutput) {
    const isChosenUsed = uses.variables.some(({ path }) => path === stepPath(node.name, CHOSEN));
    if (isChosenUsed && multipleChoiceOf(node)) return { needsOutput, outputForm: CHOICES_FORM };
    const isFreeText = !isForEach && !outputs;
    return { needsOutput, outputForm: isFreeText ? resultFormOf(node.name, uses) : undefined, outputs };
  }
  const canGiveOutput = !listVariableOf(node) && !isDecision(node);
  const wantsOutput = canGiveOutput && resultsForAgent.has(node.id);
  return { wantsOutput: wantsOutput || undefined, outputs };
}

function runForEachOf({ node, body = new Set() }: PlannedStep): RunStep['forEach'] {
  const loop = loopOf(node);
  if (!loop) return undefined;
  return { list: listVariableOf(node)?.raw, parallel: loop.parallel, maxItems: loop.maxItems, body: [...body] };
}

/** Each port becomes an exit. That of the failure port is kept apart from the others. */
function exitFieldsOf({ node, exits: jumps }: PlannedStep, facts: PlanFacts): Pick<RunStep, 'exits' | 'failure'> {
  const ports = portsOf(node);
  const rules = rulesOf(node);
  const words = isDecision(node) ? branchWords(ports) : [];
  const exits: RunExit[] = ports.map(({ id, label }, index) => ({
    port: id,
    word: words[index] ?? id,
    label,
    rule: rules.get(id),
    to: (jumps.get(id) ?? []).map((jump) => targetOf(jump, facts)),
  }));
  const failure = exits[ports.findIndex(isFailure)];
  return { exits: exits.filter((exit) => exit !== failure), failure };
}

function targetOf(jump: Jump, { plan, loops }: PlanFacts): RunTarget {
  const { to, transition, maxIterations, whenExhausted, loops: goesBack } = jump;
  const { transitions = [], joins = [] } = loops.rounds.get(transition) ?? {};
  // A wire back to a for-each, from its body or from itself, starts the next item and is no loop.
  const forEachBody = plan.steps[to]?.body;
  const isNextItem = forEachBody && (forEachBody.has(transition.from) || transition.from === transition.to);
  return {
    step: idAt(plan, to),
    wire: transition.connection.id,
    maxIterations,
    whenExhausted: whenExhausted || undefined,
    wayOutAt: limitExitOf(plan, jump)?.step.node.id,
    loops: (goesBack && !isNextItem) || undefined,
    resets: unlessEmpty([...transitions.map(keyOf), ...joins]),
  };
}

/** The wires of the loops that a step is in. If it is in only one, this also says how often it can run. */
function loopAround(id: string, facts: PlanFacts): RunStep['loop'] {
  const around = facts.loops.around(id);
  const [first] = around;
  if (!first) return undefined;
  const wires = around.map((loop) => keyOf(loop.back));
  if (around.length > 1) return { wires };
  return { wires, attempts: mostAttempts(id, first, facts) };
}

/**
 * With a limit of N, a step before the loop's last exit runs up to N + 1 times, and a step after it up to N times.
 * Returns undefined if the loop has no limit.
 */
function mostAttempts(id: string, { members, tail, back }: Loop, facts: PlanFacts): number | undefined {
  const tailSteps = tail.flatMap((one) => facts.stepsById.get(one) ?? []);
  const jumps = tailSteps.flatMap(({ exits }) => [...exits.values()].flat());
  const staysInLoop = (transition: Transition): boolean =>
    transition === back || (members.has(transition.to) && tail.indexOf(transition.to) > 0);
  const limited = jumps.find(({ transition, maxIterations }) => maxIterations !== undefined && staysInLoop(transition));
  if (!limited?.maxIterations) return undefined;

  const position = tail.indexOf(id);
  const { from } = limited.transition;
  const continuesAtLimit = jumps.some(({ whenExhausted, transition }) => whenExhausted && transition.from === from);
  const isAfterLastExit = position > 0 && (!continuesAtLimit || position > tail.indexOf(from));
  const missesLastRound = facts.skippedAtLimit.has(id) || isAfterLastExit;
  return missesLastRound ? limited.maxIterations : limited.maxIterations + 1;
}
