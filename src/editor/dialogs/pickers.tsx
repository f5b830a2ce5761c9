import { type ReactNode, useMemo } from 'react';
import type { Placement } from '../../workflow/edits/add-step.ts';
import { changeKind, kindsFor } from '../../workflow/edits/change-kind.ts';
import { allFlows, nodeOf } from '../../workflow/flows.ts';
import { KINDS, type KindName } from '../../workflow/kinds/index.ts';
import { revealHidden } from '../../workflow/mcp/server-text.ts';
import { kindOf, portsOf, takesInput, titleOf, type WorkflowNode } from '../../workflow/node.ts';
import { excerpt, mapStrings, textsVisitedBy } from '../../workflow/values.ts';
import { isEnabled, shortcutOf } from '../commands/command.ts';
import { focusCanvas } from '../commands/focus.ts';
import { COMMANDS } from '../commands/registry.ts';
import { addableKinds, addKind, connectSteps, editOnCanvas, editStep } from '../commands/steps.ts';
import { KindIcon } from '../kinds/KindIcon.tsx';
import { connectIdle, type ServersState, useServers } from '../servers/store.ts';
import { awaitsTools } from '../servers/tools.ts';
import { currentWorkflow } from '../store/document.ts';
import { currentFlow, revealNode, useView } from '../store/view.ts';
import { counted } from '../ui/format.ts';
import { Picker, type PickerItem } from './Picker.tsx';

const MAX_DETAIL_LENGTH = 80;

/** The roles of the kinds that can go on a wire, or after a port. Returns undefined if every role fits the place. */
function rolesFor(placement: Placement | undefined): string[] | undefined {
  if (!placement) return undefined;
  if ('wireId' in placement) return ['step'];
  return 'from' in placement ? ['step', 'end'] : undefined;
}

/** The kinds that can be added at a place, with the steps first. */
function kindChoices(placement?: Placement): PickerItem[] {
  const roles = rolesFor(placement);
  const isInSubFlow = useView.getState().flowId !== undefined;
  const kinds = addableKinds(currentFlow(), isInSubFlow).filter((name) => !roles || roles.includes(KINDS[name].role));
  const stepKinds = kinds.filter((name) => KINDS[name].role === 'step');
  const otherKinds = kinds.filter((name) => KINDS[name].role !== 'step');
  return [...stepKinds, ...otherKinds].map((name) => ({
    ...kindChoice(name, () => addKind(name, placement)),
    keywords: 'add',
  }));
}

function kindChoice(name: KindName, choose: () => void): PickerItem {
  const { title, summary } = KINDS[name];
  return { id: name, icon: <KindIcon type={name} />, title, detail: summary, choose };
}

/** Every text in a step's data, at any depth. */
function textValuesOf({ data }: WorkflowNode): string[] {
  return textsVisitedBy((visit) => mapStrings(data, visit));
}

function stepChoice(node: WorkflowNode, id: string, choose: () => void): PickerItem {
  const kind = kindOf(node);
  const gist = kind.gist?.(node.data) ?? '';
  const keywords = [node.name, node.phase ?? '', kind.title, ...textValuesOf(node)].join(' ');
  return {
    id,
    icon: <KindIcon type={node.type} />,
    title: titleOf(node),
    detail: excerpt(gist, MAX_DETAIL_LENGTH),
    keywords,
    choose,
  };
}

function toolChoices({ toolLists }: ServersState, placement?: Placement): PickerItem[] {
  return [...toolLists].flatMap(([server, { tools }]) =>
    tools.map((tool) => ({
      id: JSON.stringify([server, tool.name]),
      icon: <KindIcon type="mcp" />,
      title: revealHidden(tool.name),
      detail: revealHidden(server),
      keywords: tool.description,
      choose: () => addKind('mcp', placement, { server, tool }),
    })),
  );
}

/**
 * An item that starts the trusted servers whose tools are not listed yet, or no item if there are none. The picker is
 * opened often, so it does not start them by itself.
 */
function startServersChoice({ servers, toolLists }: ServersState): PickerItem[] {
  const waiting = [...(servers?.values() ?? [])].filter((server) => awaitsTools(server, toolLists));
  if (waiting.length === 0) return [];
  const names = waiting.map(({ name }) => name);
  const isStarting = waiting.every(({ status }) => status !== 'idle');
  return [
    {
      id: 'start',
      icon: <KindIcon type="mcp" />,
      title: `${isStarting ? 'Starting' : 'List the tools of'} ${counted(names.length, 'server')}`,
      detail: revealHidden(names.join(', ')),
      extendsList: true,
      choose: () => connectIdle(names),
    },
  ];
}

export function AddStepPicker({ placement }: { placement?: Placement }): ReactNode {
  const servers = useServers();
  const sections = {
    Steps: kindChoices(placement),
    Tools: toolChoices(servers, placement),
    'More tools': startServersChoice(servers),
  };
  return <Picker title="Add a step" placeholder="Add a step or a tool…" sections={sections} />;
}

export function KindPicker({ nodeId }: { nodeId: string }): ReactNode {
  const sections = useMemo(() => {
    const { flowId } = useView.getState();
    function choose(kind: KindName): void {
      const message = `Changed the step to ${KINDS[kind].title}`;
      const isChanged = editOnCanvas(message, (workflow) => changeKind(workflow, nodeId, kind, flowId));
      if (isChanged) editStep(nodeId);
    }
    const kinds = kindsFor(nodeOf(currentFlow(), nodeId), flowId);
    return { 'It keeps its text, name and wires': kinds.map((kind) => kindChoice(kind, () => choose(kind))) };
  }, [nodeId]);
  return <Picker title="Change the kind of step" placeholder="Change to…" sections={sections} />;
}

export function ConnectPicker({ from, fromPort }: { from: string; fromPort?: string }): ReactNode {
  const sections = useMemo(() => {
    const flow = currentFlow();
    const source = nodeOf(flow, from);
    const targets = flow.nodes.filter((node) => takesInput(node) && node !== source);
    const ports = portsOf(source).filter(({ id }) => fromPort === undefined || id === fromPort);
    const choicesByHeading: Record<string, PickerItem[]> = {};
    for (const port of ports) {
      choicesByHeading[`From ${port.label ?? titleOf(source)} to`] = targets.map((node) => {
        const choice = stepChoice(node, node.id, () => connectSteps({ from, fromPort: port.id, to: node.id }));
        return { ...choice, keywords: `${port.label ?? ''} ${node.name}` };
      });
    }
    return choicesByHeading;
  }, [from, fromPort]);
  return <Picker title="Connect to a step" placeholder="Connect to…" sections={sections} />;
}

export function CommandPalette(): ReactNode {
  const sections = useMemo(() => {
    const commands = Object.entries(COMMANDS).filter(([, command]) => !command.keyOnly && isEnabled(command));
    const steps = allFlows(currentWorkflow()).flatMap(({ flow, flowId }) =>
      flow.nodes.map((node) =>
        stepChoice(node, `${flowId ?? ''} ${node.id}`, () => {
          revealNode(node.id, flowId);
          // The focus moves to the canvas only after the dialog has closed.
          setTimeout(focusCanvas);
        }),
      ),
    );
    return {
      Commands: commands.map(([id, command]) => ({
        id,
        icon: <command.icon />,
        title: command.title,
        shortcut: shortcutOf(command),
        choose: () => command.run(),
      })),
      'Go to': steps,
      Add: kindChoices(),
    };
  }, []);
  return (
    <Picker
      title="Find a step or command"
      placeholder="Find a step by any of its text, or a command…"
      sections={sections}
    />
  );
}
