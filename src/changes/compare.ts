import { diffArrays } from 'diff';
import { permissionsOf } from '../export/permissions.ts';
import type { Flow, FlowId, Workflow } from '../workflow/document.ts';
import { allFlows, findFlow, flowsInUse, groupOf, isDisabled, nodesById } from '../workflow/flows.ts';
import { rectOf } from '../workflow/geometry.ts';
import { callOf, enabledHooks, isCalledByRunsheet, type McpHook, triggerInWords } from '../workflow/hooks.ts';
import type { McpAction } from '../workflow/mcp/action.ts';
import { actionOf, commandOf, kindOf, portsOf, type WorkflowNode } from '../workflow/node.ts';
import { isSame } from '../workflow/three-way.ts';
import { excerpt, groupBy, recordOf } from '../workflow/values.ts';
import { newBypasses } from './bypasses.ts';
import { type Detail, detailsOf, type Words } from './details.ts';
import { withoutIncidental } from './fields.ts';

export interface Change {
  change: 'added' | 'removed' | 'changed' | 'rewired';
  subject: 'step' | 'hook' | 'pre-approval' | 'sub-flow' | 'settings' | 'way around the required check';
  name: string;
  /** It changes what may run, what may run without a prompt, or which checks must run. */
  sensitive: boolean;
  details: Detail[];
  nodeId?: string;
  flowId?: string;
}

export interface Comparison {
  /** The sensitive ones come first. */
  changes: Change[];
  /** How many steps have another place on the canvas. */
  moved: number;
}

/** What a step keeps for its other modes has no effect. What a server said of its tools has, since the agent reads it. */
function fieldsOfAction(action: Record<string, unknown>): Record<string, unknown> {
  const { preservedDetailedConfig, preservedNaturalLanguageParamConfig, preservedFullNaturalLanguageConfig, ...rest } =
    action;
  return rest;
}

/** Enough to tell what a new step does, and all of what it may run. */
function gistOf(node: WorkflowNode): Record<string, unknown> {
  const [action, command] = [actionOf(node), commandOf(node)];
  if (command) return { ...command, label: undefined };
  const { title, gist } = kindOf(node);
  if (action) {
    const { server, tool = '', ...call } = callOf(action);
    return { [title]: `${server} ${tool}`, ...call };
  }
  const { tools, sandbox } = recordOf(node.data);
  return { [title]: excerpt(gist?.(node.data) ?? '', 100) || undefined, tools: tools || undefined, sandbox };
}

function fieldsOf(flow: Flow, node: WorkflowNode): Record<string, unknown> {
  const { id, data, parentId, ...envelope } = withoutIncidental(node) as WorkflowNode;
  const { name, ...rest } = envelope;
  return {
    ...(actionOf(node) ? fieldsOfAction(data) : data),
    ...rest,
    'step name': name,
    group: groupOf(flow, node)?.name,
  };
}

/** Where each step leads. `name` tells what to call a target. */
function exitsOf(flow: Flow, name: (id: string) => string): Map<string, string> {
  const nodes = nodesById(flow);
  return new Map(
    [...groupBy(flow.connections, ({ from }) => from)].map(([id, wires]) => {
      const node = nodes.get(id);
      const labels = new Map(node && portsOf(node).map((port) => [port.id, port.label]));
      const exits = wires.map(({ fromPort, to, maxIterations, whenExhausted, condition }) =>
        [
          labels.get(fromPort) && `${labels.get(fromPort)}:`,
          name(to),
          maxIterations && `(at most ${maxIterations})`,
          whenExhausted && '(at the limit)',
          condition && `(if ${condition})`,
        ]
          .filter(Boolean)
          .join(' '),
      );
      return [id, exits.sort().join(', ')];
    }),
  );
}

/** A step's name is one word, whatever hyphens it has. */
function detailsOfExits(before = '', after = ''): Detail[] {
  if (before === after) return [];
  const words = diffArrays(before.split(/(,? |\))/), after.split(/(,? |\))/)).map(
    ({ value, added, removed }): Words => ({
      text: value.join(''),
      change: added ? 'added' : removed ? 'removed' : undefined,
    }),
  );
  return [{ field: 'leads to', words: words.filter(({ text }) => text) }];
}

function changesInFlow(before: Flow, after: Flow, flowId: FlowId): Change[] {
  const [was, now] = [nodesById(before), nodesById(after)];
  // A target goes by its newest name on both sides, so that a rename does not look like a new wire.
  const name = (id: string): string => (now.get(id) ?? was.get(id))?.name ?? id;
  const [oldExits, newExits] = [exitsOf(before, name), exitsOf(after, name)];
  const runs = (flow: Flow, node: WorkflowNode | undefined): unknown =>
    node && !isDisabled(flow, node)
      ? withoutIncidental({
          ...commandOf(node),
          ...kindOf(node).permits?.(node.data),
          label: undefined,
          description: undefined,
        })
      : {};

  return [...new Set([...now.keys(), ...was.keys()])].flatMap((id): Change[] => {
    const [old, node] = [was.get(id), now.get(id)];
    const leads = detailsOfExits(oldExits.get(id), newExits.get(id));
    const common = {
      subject: 'step',
      name: name(id),
      nodeId: id,
      flowId,
      sensitive: !isSame(runs(before, old), runs(after, node)),
    } as const;
    if (!node) return [{ ...common, change: 'removed', details: [] }];
    if (!old) return [{ ...common, change: 'added', details: [...detailsOf({}, gistOf(node)), ...leads] }];
    const details = old === node && !common.sensitive ? [] : detailsOf(fieldsOf(before, old), fieldsOf(after, node));
    if (details.length > 0 || common.sensitive)
      return [{ ...common, change: 'changed', details: [...details, ...leads] }];
    return leads.length > 0 ? [{ ...common, change: 'rewired', details: leads }] : [];
  });
}

function changesInHooks(before: Workflow, after: Workflow): Change[] {
  const stepName = (id = ''): string | undefined => (nodesById(after).get(id) ?? nodesById(before).get(id))?.name;
  const fields = ({ id, when, action, ...rest }: McpHook): unknown => ({
    when: triggerInWords(when.event, when.tool ?? stepName(when.nodeId)),
    ...callOf(action),
    ...rest,
  });
  const ofAction = (action: McpAction): unknown => fieldsOfAction(recordOf(withoutIncidental(action)));
  const [was, now] = [before, after].map(({ mcpHooks = [] }) => new Map(mcpHooks.map((hook) => [hook.id, hook])));
  if (!was || !now) return [];
  const changes = [...new Map([...was, ...now])].flatMap(([id, hook]): Change[] => {
    const [old, current] = [was.get(id), now.get(id)];
    const common = { subject: 'hook', name: hook.name, sensitive: true } as const;
    if (!current) return [{ ...common, change: 'removed', details: [] }];
    const details = old
      ? detailsOf(fields(old), fields(hook)).concat(
          isSame(callOf(old.action), callOf(hook.action)) ? detailsOf(ofAction(old.action), ofAction(hook.action)) : [],
        )
      : detailsOf({}, { ...(fields(hook) as object), name: undefined, enabled: hook.enabled && undefined });
    return details.length > 0 ? [{ ...common, change: old ? 'changed' : 'added', details }] : [];
  });
  const orderIn = (hooks: typeof was): string =>
    [...hooks.keys()].flatMap((id) => (was.has(id) ? (now.get(id)?.name ?? []) : [])).join(', ');
  const order = detailsOf(orderIn(was), orderIn(now), 'order');
  return order.length > 0
    ? [...changes, { subject: 'hook', name: 'all', change: 'changed', sensitive: true, details: order }]
    : changes;
}

function preApprovalsOf(workflow: Workflow): Set<string> {
  const ofSteps = [...flowsInUse(workflow)].flatMap((flow) =>
    flow.nodes.flatMap((node) => (isDisabled(flow, node) ? [] : (actionOf(node) ?? []))),
  );
  const ofHooks = enabledHooks(workflow).flatMap((hook) => (isCalledByRunsheet(hook) ? [] : hook.action));
  return new Set(permissionsOf(workflow, [...ofSteps, ...ofHooks]).allowed);
}

function changesInPreApprovals(before: Workflow, after: Workflow): Change[] {
  const [was, now] = [preApprovalsOf(before), preApprovalsOf(after)];
  return [...new Set([...now, ...was])]
    .filter((rule) => was.has(rule) !== now.has(rule))
    .map((name) => ({
      subject: 'pre-approval',
      name,
      change: now.has(name) ? 'added' : 'removed',
      sensitive: now.has(name),
      details: [],
    }));
}

function changesInSettings(before: Workflow, after: Workflow): Change[] {
  const parts = (workflow: Workflow): [sensitive: unknown, other: unknown] => {
    const {
      id,
      nodes,
      connections,
      subAgentFlows,
      mcpHooks,
      requiredChecks,
      attachments,
      tracking,
      slashCommandOptions = {},
      ...rest
    } = withoutIncidental(workflow) as Workflow;
    const { hooks, frontmatter, allowedTools, ...options } = slashCommandOptions;
    const checks = requiredChecks
      ?.map(({ plugin, hook, phase, after = [] }) => [`${plugin}/${hook} in ${phase}`, ...after].join(' after '))
      .join(', ');
    return [
      { 'shell hooks': hooks, frontmatter, 'required checks': checks, attachments, tracking },
      { ...rest, ...options },
    ];
  };
  const [was, now] = [parts(before), parts(after)];
  return [true, false]
    .map(
      (sensitive, index): Change => ({
        subject: 'settings',
        name: after.name,
        change: 'changed',
        sensitive,
        details: detailsOf(was[index], now[index]),
      }),
    )
    .filter(({ details }) => details.length > 0);
}

function changesInBypasses(before: Workflow, after: Workflow): Change[] {
  return newBypasses(before, after).map(({ check, from }) => ({
    subject: 'way around the required check',
    name: check,
    change: 'added',
    sensitive: true,
    details: [{ field: 'from', words: [{ text: from }] }],
  }));
}

const NO_FLOW: Flow = { nodes: [], connections: [] };

/** What changed between two versions of a workflow, in the terms of its author. */
export function compareWorkflows(before: Workflow, after: Workflow): Comparison {
  const changes = [
    ...changesInBypasses(before, after),
    ...changesInPreApprovals(before, after),
    ...changesInHooks(before, after),
    ...changesInSettings(before, after),
  ];
  let moved = 0;
  for (const flowId of new Set([after, before].flatMap(allFlows).map((one) => one.flowId))) {
    const [was, now] = [findFlow(before, flowId), findFlow(after, flowId)];
    const [oldName, name] = [before, after]
      .map(({ subAgentFlows }) => subAgentFlows?.find(({ id }) => id === flowId))
      .map((flow) => flow && { name: flow.name, description: flow.description });
    if (!isSame(oldName, name)) {
      const change = !was ? 'added' : now ? 'changed' : 'removed';
      changes.push({
        subject: 'sub-flow',
        name: (name ?? oldName)?.name ?? '',
        change,
        sensitive: false,
        flowId,
        details: was && now ? detailsOf(oldName, name) : [],
      });
    }
    if (!now) continue;
    for (const change of changesInFlow(was ?? NO_FLOW, now, flowId)) changes.push(change);
    for (const node of now.nodes) {
      const old = was && nodesById(was).get(node.id);
      const [from, to] = [old && rectOf(was, old), rectOf(now, node)];
      if (from && (from.x !== to.x || from.y !== to.y)) moved++;
    }
  }
  return { changes: changes.sort((a, b) => Number(b.sensitive) - Number(a.sensitive)), moved };
}

/** What to compare a new workflow with. */
export const nothingOf = ({ schemaVersion, id, name, version }: Workflow): Workflow => ({
  schemaVersion,
  id,
  name,
  version,
  ...NO_FLOW,
});
