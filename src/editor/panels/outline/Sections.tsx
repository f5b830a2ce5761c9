import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Connection, Flow, FlowId, Workflow } from '../../../workflow/document.ts';
import { setText, type TextField } from '../../../workflow/edits/text.ts';
import { allFlows, findFlow, flowOf, nodesById } from '../../../workflow/flows.ts';
import { nodesInOrder } from '../../../workflow/graph/order.ts';
import type { Port } from '../../../workflow/kinds/kind.ts';
import {
  casesOf,
  isEnd,
  isStep,
  onlyIfOf,
  portsOf,
  subFlowIdOf,
  titleOf,
  type WorkflowNode,
} from '../../../workflow/node.ts';
import { onlyIfInWords } from '../../../workflow/only-if.ts';
import { ruleInWords } from '../../../workflow/rules.ts';
import { groupBy, patched } from '../../../workflow/values.ts';
import { KindIcon } from '../../kinds/KindIcon.tsx';
import { wireLabel } from '../../scene/scene.ts';
import { markTypedByUser } from '../../store/command-trust.ts';
import { applyEdit, currentWorkflow, useDocument } from '../../store/document.ts';
import { useSettledWorkflow } from '../../store/settled.ts';
import { startOptions, type VariableOption, variableOptions } from '../../store/variables.ts';
import { openFlow, useView } from '../../store/view.ts';
import { VariableInput } from '../../text/VariableInput.tsx';
import { Button } from '../../ui/Button.tsx';
import { classes } from '../../ui/classes.ts';
import { Badge } from '../../ui/Feedback.tsx';
import { Field } from '../../ui/Field.tsx';
import { labelOf, proseOf, subFlowName } from './fields.ts';
import styles from './Outline.module.css';

const PAGE_SIZE = 100;

interface Entry {
  nodeId: string;
  flowId: FlowId;
  number: number;
  /** The name of the sub-flow that begins here. */
  heading?: string;
  /** Where it leads, unless that is simply the next step. */
  next: string;
}

/** Lists the steps of one flow in running order. */
function entriesOfFlow(workflow: Workflow, flow: Flow, flowId: FlowId): Entry[] {
  const steps = nodesInOrder(flow).filter(isStep);
  const numbers = new Map(steps.map(({ id }, index) => [id, index + 1]));
  const wiresByStep = groupBy(flow.connections, ({ from }) => from);

  function describeExit(node: WorkflowNode, port: Port, wire: Connection): string {
    const rule = casesOf(node).find((choice) => choice.id === port.id)?.rule;
    const leadsToEnd = isEnd(nodesById(flow).get(wire.to));
    const target = leadsToEnd ? 'the end' : `step ${numbers.get(wire.to) ?? '?'}`;
    const note = wireLabel(wire);
    const parts = [port.label, rule && `(${ruleInWords(rule)})`, '→', target, note && `(${note})`];
    return parts.filter(Boolean).join(' ');
  }

  function describeExits(node: WorkflowNode): string[] {
    const wires = wiresByStep.get(node.id) ?? [];
    return portsOf(node).flatMap((port) => {
      const wiresOfPort = wires.filter(({ fromPort }) => fromPort === port.id);
      return wiresOfPort.map((wire) => describeExit(node, port, wire));
    });
  }

  return steps.map((node, index) => {
    const number = index + 1;
    const lines: string[] = [];
    const onlyIf = onlyIfOf(node);
    if (onlyIf) lines.push(`Only if ${onlyIfInWords(onlyIf)}`);
    const subFlow = subFlowName(workflow, subFlowIdOf(node));
    if (subFlow) lines.push(`Runs the sub-flow ${subFlow}`);
    const exits = describeExits(node);
    const leadsToNextStep = exits.length === 1 && exits[0] === `→ step ${number + 1}`;
    if (!leadsToNextStep) lines.push(...exits);
    const heading = index === 0 ? subFlowName(workflow, flowId) : undefined;
    return { nodeId: node.id, flowId, number, heading, next: lines.join('\n') };
  });
}

function entriesOf(workflow: Workflow): Entry[] {
  return allFlows(workflow).flatMap(({ flow, flowId }) => entriesOfFlow(workflow, flow, flowId));
}

/** The whole workflow as one document, in running order. */
export function Sections(): ReactNode {
  const workflow = useSettledWorkflow();
  const entries = useMemo(() => entriesOf(workflow), [workflow]);
  const selectedIndex = useView(({ selectedNodes, flowId }) =>
    entries.findIndex((entry) => entry.flowId === flowId && selectedNodes.has(entry.nodeId)),
  );
  // The index of the first entry on the page that is shown.
  const [first, setFirst] = useState(0);
  useEffect(() => {
    // Turn to the page that has the selected step.
    if (selectedIndex >= 0) setFirst(selectedIndex - (selectedIndex % PAGE_SIZE));
  }, [selectedIndex]);
  return (
    <div className={styles.document}>
      {first === 0 ? <Instructions /> : <Button onClick={() => setFirst(first - PAGE_SIZE)}>Earlier steps</Button>}
      {entries.slice(first, first + PAGE_SIZE).map((entry, index) => (
        <Section key={`${entry.flowId} ${entry.nodeId}`} {...entry} isSelected={first + index === selectedIndex} />
      ))}
      {first + PAGE_SIZE < entries.length && <Button onClick={() => setFirst(first + PAGE_SIZE)}>Later steps</Button>}
    </div>
  );
}

function Instructions(): ReactNode {
  const text = useDocument(({ workflow }) => workflow.instructions ?? '');
  return (
    <Field label="Instructions for every step">
      <VariableInput
        placeholder="None"
        value={text}
        variables={() => startOptions(currentWorkflow())}
        onChange={(typed) =>
          applyEdit((workflow) => patched(workflow, { instructions: typed || undefined }), 'instructions')
        }
      />
    </Field>
  );
}

/** Highlights the step without selecting it, since the inspector would open and move the text being typed. */
function showOnCanvas(nodeId: string, flowId: FlowId): void {
  openFlow(flowId);
  useView.setState({ highlighted: new Set([nodeId]), reveal: { nodeId } });
}

const Section = memo(function Section({
  nodeId,
  flowId,
  number,
  heading,
  next,
  isSelected,
}: Entry & { isSelected: boolean }): ReactNode {
  const node = useDocument(({ workflow }) => nodesById(findFlow(workflow, flowId) ?? workflow).get(nodeId));
  const [editedPath, setEditedPath] = useState<string>();
  const section = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isSelected) section.current?.scrollIntoView({ block: 'nearest' });
  }, [isSelected]);
  if (!node) return null;
  function set(field: TextField): void {
    // Remember the field, so that `proseOf` keeps showing it if the user empties it.
    setEditedPath(field.path.join());
    // The user is making this change, so a trusted command or call stays trusted.
    markTypedByUser(nodeId);
    applyEdit((workflow) => setText(workflow, nodeId, field, flowId), `${nodeId} ${field.path}`);
  }
  const variables = (): VariableOption[] =>
    variableOptions(currentWorkflow(), flowOf(currentWorkflow(), flowId), nodeId);
  const fields = proseOf(node, editedPath);
  return (
    <>
      {heading !== undefined && <h3>Sub-flow {heading}</h3>}
      {/* biome-ignore lint/a11y/useSemanticElements: a fieldset would not shrink to the panel */}
      <div
        ref={section}
        role="group"
        aria-label={`${number}. ${titleOf(node)}`}
        aria-current={isSelected || undefined}
        className={styles.section}
        onFocus={() => showOnCanvas(nodeId, flowId)}
        onBlur={() => useView.setState({ highlighted: new Set() })}
      >
        <div className={styles.title}>
          <KindIcon type={node.type} />
          {number}.
          <input
            aria-label="Title"
            placeholder={node.name}
            value={typeof node.data.label === 'string' ? node.data.label : ''}
            onChange={({ target }) => set({ path: ['label'], text: target.value })}
          />
          {node.disabled && <Badge>Disabled</Badge>}
        </div>
        {fields.map((field) => {
          const label = labelOf(node, field);
          const isCommand = field.path.join() === 'command';
          const input = (
            <VariableInput
              key={field.path.join()}
              aria-label={label}
              placeholder={fields.length === 1 ? label : undefined}
              mono={isCommand}
              value={field.text}
              variables={isCommand ? undefined : variables}
              onChange={(text) => set({ ...field, text })}
            />
          );
          // A step's only text needs no label above it.
          if (fields.length === 1) return input;
          return (
            <Field key={field.path.join()} label={label}>
              {input}
            </Field>
          );
        })}
        {next && <p className={classes('note', styles.exits)}>{next}</p>}
      </div>
    </>
  );
});
