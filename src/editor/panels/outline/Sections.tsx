import { memo, type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import type { Connection, Flow, FlowId, Workflow } from '../../../workflow/document.ts';
import { setText, type TextField } from '../../../workflow/edits/text.ts';
import { allFlows, findFlow, flowOf, nodesById } from '../../../workflow/flows.ts';
import { nodesInOrder } from '../../../workflow/graph/order.ts';
import type { Port } from '../../../workflow/kinds/kind.ts';
import {
  isEnd,
  isStep,
  onlyIfOf,
  portsOf,
  subFlowIdOf,
  titleOf,
  typedLabelOf,
  type WorkflowNode,
} from '../../../workflow/node.ts';
import { onlyIfInWords } from '../../../workflow/only-if.ts';
import { groupBy, patched } from '../../../workflow/values.ts';
import { typingMergeKey } from '../../kinds/forms/form.ts';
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
import { joinWords, labelOf, portInWords, proseOf, subFlowName } from './fields.ts';
import styles from './Outline.module.css';

const PAGE_SIZE = 100;

interface Entry {
  nodeId: string;
  flowId: FlowId;
  number: number;
  /** The name of the sub-flow that begins here. */
  heading?: string;
  /** The lines under the step: when it runs, which sub-flow it runs, and where it leads. */
  notes: string;
}

/** Describes each wire that leaves a step, as in "Yes → step 4". `numbers` has each step's number by its id. */
function describeExits(flow: Flow, node: WorkflowNode, wires: Connection[], numbers: Map<string, number>): string[] {
  function describeExit(port: Port, wire: Connection): string {
    const leadsToEnd = isEnd(nodesById(flow).get(wire.to));
    // A node that is not a step has no number.
    const target = leadsToEnd ? 'the end' : `step ${numbers.get(wire.to) ?? '?'}`;
    const note = wireLabel(wire);
    return joinWords(portInWords(node, port), '→', target, note && `(${note})`);
  }

  return portsOf(node).flatMap((port) => {
    const wiresOfPort = wires.filter(({ fromPort }) => fromPort === port.id);
    return wiresOfPort.map((wire) => describeExit(port, wire));
  });
}

/** Lists the steps of one flow in running order. */
function entriesOfFlow(workflow: Workflow, flow: Flow, flowId: FlowId): Entry[] {
  const steps = nodesInOrder(flow).filter(isStep);
  const numbers = new Map(steps.map(({ id }, index) => [id, index + 1]));
  const wiresByStep = groupBy(flow.connections, ({ from }) => from);
  return steps.map((node, index) => {
    const number = index + 1;
    const notes: string[] = [];
    const onlyIf = onlyIfOf(node);
    if (onlyIf) notes.push(`Only if ${onlyIfInWords(onlyIf)}`);
    const subFlow = subFlowName(workflow, subFlowIdOf(node));
    if (subFlow) notes.push(`Runs the sub-flow ${subFlow}`);

    const exits = describeExits(flow, node, wiresByStep.get(node.id) ?? [], numbers);
    // A single exit to the next step, with no label or rule, needs no note.
    const isObviousExit = exits.length === 1 && exits[0] === `→ step ${number + 1}`;
    if (!isObviousExit) notes.push(...exits);

    const heading = index === 0 ? subFlowName(workflow, flowId) : undefined;
    return { nodeId: node.id, flowId, number, heading, notes: notes.join('\n') };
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

interface StepTextsProps {
  node: WorkflowNode;
  fields: TextField[];
  variables(): VariableOption[];
  onChange(field: TextField): void;
}

function StepTexts({ node, fields, variables, onChange }: StepTextsProps): ReactNode {
  // A step's only text has its label as a placeholder, and not above it.
  const isOnlyText = fields.length === 1;
  return fields.map((field) => {
    const key = field.path.join();
    const label = labelOf(node, field);
    // A command is offered no variables. They are not allowed there, since a value could become shell syntax.
    const isCommand = key === 'command';
    const input = (
      <VariableInput
        key={key}
        aria-label={label}
        placeholder={isOnlyText ? label : undefined}
        mono={isCommand}
        value={field.text}
        variables={isCommand ? undefined : variables}
        onChange={(text) => onChange({ ...field, text })}
      />
    );
    if (isOnlyText) return input;
    return (
      <Field key={key} label={label}>
        {input}
      </Field>
    );
  });
}

const Section = memo(function Section({
  nodeId,
  flowId,
  number,
  heading,
  notes,
  isSelected,
}: Entry & { isSelected: boolean }): ReactNode {
  const node = useDocument(({ workflow }) => nodesById(findFlow(workflow, flowId) ?? workflow).get(nodeId));
  const [editedPath, setEditedPath] = useState<string>();
  const section = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isSelected) section.current?.scrollIntoView({ block: 'nearest' });
  }, [isSelected]);
  if (!node) return null;
  function editText(field: TextField): void {
    // Remember the field, so that `proseOf` keeps showing it if the user empties it.
    setEditedPath(field.path.join());
    // The user is making this change, so a trusted command or call stays trusted.
    markTypedByUser(nodeId);
    const mergeKey = typingMergeKey(nodeId, field.path);
    applyEdit((workflow) => setText(workflow, nodeId, field, flowId), mergeKey);
  }
  const variables = (): VariableOption[] =>
    variableOptions(currentWorkflow(), flowOf(currentWorkflow(), flowId), nodeId);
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
            value={typedLabelOf(node)}
            onChange={({ target }) => editText({ path: ['label'], text: target.value })}
          />
          {node.disabled && <Badge>Disabled</Badge>}
        </div>
        <StepTexts node={node} fields={proseOf(node, editedPath)} variables={variables} onChange={editText} />
        {notes && <p className={classes('note', styles.exits)}>{notes}</p>}
      </div>
    </>
  );
});
