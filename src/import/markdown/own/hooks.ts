import { Value } from '@sinclair/typebox/value';
import { exitsOf, type RunMcpHook, type RunPlan, RunPlanSchema } from '../../../engine/plan.ts';
import { commandName } from '../../../export/file-names.ts';
import { CARRIED_PLAN, TRACKED_FOLDER } from '../../../export/targets.ts';
import { HEADINGS, HOOK, WAYS } from '../../../export/wording.ts';
import type { Workflow } from '../../../workflow/document.ts';
import {
  DEFAULT_HOOK_TIMEOUT_SECONDS,
  HOOK_EVENTS,
  isStepEvent,
  type McpHook,
  mapHookText,
  triggerInWords,
  withoutServer,
} from '../../../workflow/hooks.ts';
import type { McpAction } from '../../../workflow/mcp/action.ts';
import { choicesOf, commandOf, isGroup, titleOf, type WorkflowNode } from '../../../workflow/node.ts';
import { groupBy } from '../../../workflow/values.ts';
import { textOf } from '../../decode.ts';
import { namingFile } from '../../index.ts';
import { pathInProject, type Skill } from '../skill.ts';
import { ruleIn } from './decisions.ts';
import { idOfStep } from './flow.ts';
import { jsonIn, Line } from './line.ts';
import { READ_ONLY, readAction } from './mcp.ts';
import type { Passage } from './passage.ts';
import { takeLiterals } from './values.ts';

// These work in place, on a document that no one else holds yet.

const group = (id: string, label: string): WorkflowNode => ({
  id,
  type: 'group',
  name: '',
  position: { x: 0, y: 0 },
  data: { label },
});

function nodeIdOf(subject: Line, workflow: Workflow): string {
  const [title, numbers] = subject.takeWhole(HOOK.group) ?? [];
  if (!title || !numbers) return idOfStep(subject.takeWhole(WAYS.step)?.[0]?.text ?? 0);
  const members = new Set(numbers.text.split(', ').map(idOfStep));
  const id = `group-${[...members][0]}`;
  if (!workflow.nodes.some((node) => isGroup(node) && node.id === id)) workflow.nodes.push(group(id, title.text));
  for (const node of workflow.nodes) if (members.has(node.id)) node.parentId = id;
  return id;
}

function whenOf(moment: Line, workflow: Workflow): McpHook['when'] | undefined {
  // "Before a call to" must be tried ahead of "Before".
  for (const event of HOOK_EVENTS.toReversed()) {
    const slots = moment.takeWhole(triggerInWords(event, '{}'));
    const [subject] = slots ?? [];
    if (subject && isStepEvent(event)) return { event, nodeId: nodeIdOf(subject, workflow) };
    if (slots) return { event, ...(subject && { tool: subject.text }) };
  }
}

/** The hooks of a target that has them written out as instructions. */
export function readWrittenHooks(passages: Passage[], workflow: Workflow): McpHook[] {
  return passages.flatMap((passage): McpHook[] => {
    const [number, name] = new Line(passage.heading).takeWhole(`H${HEADINGS.step}`) ?? [];
    if (!number || !name || !/^\d+$/.test(number.text)) return [];
    const { lead } = passage;
    const [required, optional] = [HOOK.required, HOOK.optional].map((need) => lead.source.indexOf(need));
    const isRequired = Number(required) >= 0 && !(Number(optional) >= 0 && Number(optional) < Number(required));
    const [moment] = lead.take(`{}${isRequired ? HOOK.required : HOOK.optional}`) ?? [];
    const when = moment && whenOf(moment, workflow);
    const reason = when && lead.takeRest().text;
    const marked = takeLiterals(passage);
    const action = when && readAction(passage);
    if (!when || !action) return [];
    const [expect] = passage.take(HOOK.expect) ?? [];
    const hook: McpHook = {
      id: `hook-${number.text}`,
      name: name.text,
      enabled: true,
      when,
      action,
      required: isRequired,
      reason: reason || undefined,
      expect: expect && ruleIn(expect),
      inputs: passage.take(HOOK.inputs)?.[0]?.json as McpHook['inputs'],
      outputs: passage.take(HOOK.outputs)?.[0]?.text.split(', '),
      failureCriteria: passage.take(HOOK.criteria)?.[0]?.text,
    };
    return [mapHookText(hook, marked)];
  });
}

/** A tracked export leaves its hooks, and all that Runsheet does itself, to its plan. */
export function findPlan(skill: Skill, { name, nodes }: Workflow): RunPlan | undefined {
  const tracked = `${TRACKED_FOLDER}/${commandName(name)}.json`;
  for (const path of [CARRIED_PLAN, `../../../${tracked}`, `../../${tracked}`]) {
    const source = skill.readFile(path);
    const plan = source === undefined ? undefined : namingFile(path, () => jsonIn(textOf(source)));
    if (Value.Check(RunPlanSchema, plan) && plan.steps.length === nodes.length) return plan;
  }
}

function actionOfHook({ call, agent }: RunMcpHook, allowed: string[]): McpAction {
  const { server: serverId, tool: toolName, intent } = call;
  if (intent === undefined) return { serverId, mode: 'detailed', toolName, parameterValues: call.arguments };
  const tools = (agent?.tools ?? []).flatMap((name) =>
    name.endsWith('*')
      ? []
      : { name: withoutServer(name), annotations: allowed.includes(name) ? READ_ONLY : undefined },
  );
  return toolName
    ? {
        serverId,
        mode: 'naturalLanguageParam',
        toolName,
        annotations: tools[0]?.annotations,
        naturalLanguageParamConfig: { description: intent },
      }
    : {
        serverId,
        mode: 'fullNaturalLanguage',
        fullNaturalLanguageConfig: { taskDescription: intent, availableTools: tools },
      };
}

/** Takes over the plan's ids too, so that a run that is under way still fits a new export. */
export function applyPlan(plan: RunPlan, workflow: Workflow, skill: Skill, allowed: string[]): void {
  const wiresFrom = groupBy(workflow.connections, ({ from }) => from);
  const ids = new Map(workflow.nodes.map(({ id }, number) => [id, plan.steps[number]?.id ?? id]));
  for (const wire of workflow.connections) Object.assign(wire, { from: ids.get(wire.from), to: ids.get(wire.to) });
  for (const [number, node] of workflow.nodes.entries()) {
    const step = plan.steps[number];
    if (!step) continue;
    const wires = wiresFrom.get(node.id) ?? [];
    const choices = choicesOf(node);
    const ports = new Map(
      choices.length === step.exits.length ? choices.map(({ id }, at) => [id, step.exits[at]?.port]) : [],
    );
    for (const choice of choices) choice.id = ports.get(choice.id) ?? choice.id;
    for (const wire of wires) {
      wire.fromPort = ports.get(wire.fromPort) ?? wire.fromPort;
      const targets = exitsOf(step).find(({ port }) => port === wire.fromPort)?.to;
      wire.id = targets?.find((target) => target.step === wire.to)?.wire ?? wire.id;
    }
    const title = number === 0 ? step.title : titleOf(node);
    Object.assign(node, { id: step.id, name: step.name, parentId: step.group });
    Object.assign(node.data, { label: title === step.name ? undefined : title });
    if (commandOf(node)) Object.assign(node.data, step.command, { command: commandOf(node)?.command });
  }
  workflow.id = plan.workflow.id;
  workflow.nodes.push(...Object.entries(plan.groups).map(([id, label]) => group(id, label)));
  const named = new Map(workflow.attachments?.map((file) => [file.name, file]));
  const isCarried = skill.readFile(CARRIED_PLAN) !== undefined;
  workflow.attachments = Object.entries(plan.files ?? {}).map(
    ([name, path]) =>
      named.get(name) ?? (isCarried ? { name, path: pathInProject(skill, path), as: path } : { name, path }),
  );
  workflow.mcpHooks = plan.hooks.map((hook) => {
    const { id, name, required, when, expect, timeoutSeconds, agent } = hook;
    const { reason, inputs, outputs, failureCriteria } = agent ?? {};
    return {
      ...{ id, name, enabled: true, when, action: actionOfHook(hook, allowed), required, expect, reason },
      ...{ inputs: inputs as McpHook['inputs'], outputs, failureCriteria },
      timeoutSeconds: timeoutSeconds === DEFAULT_HOOK_TIMEOUT_SECONDS ? undefined : timeoutSeconds,
    };
  });
}
