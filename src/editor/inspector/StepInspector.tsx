import { type ReactNode, useId, useRef, useState } from 'react';
import { nameIfUnnamed, nameRefusal, renameNode } from '../../workflow/edits/rename.ts';
import { nodesById } from '../../workflow/flows.ts';
import { toName } from '../../workflow/names.ts';
import { isKnown, kindOf, typedLabelOf, type WorkflowNode } from '../../workflow/node.ts';
import { CommandButton } from '../commands/CommandControls.tsx';
import { canBeDisabled } from '../commands/edit-commands.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { typingMergeKey } from '../kinds/forms/form.ts';
import { KindIcon } from '../kinds/KindIcon.tsx';
import { StepForm, setStepData } from '../kinds/StepForm.tsx';
import { ProblemFixes } from '../panels/problems/ProblemFixes.tsx';
import { isServerFinding } from '../servers/watch.ts';
import { applyEdit } from '../store/document.ts';
import { problemsOfNode, useProblems } from '../store/problems.ts';
import { currentFlow, select, useFlow, useView } from '../store/view.ts';
import { SecretNote, useHoldsSecret } from '../text/SecretNote.tsx';
import { Callout, CodeBlock } from '../ui/Feedback.tsx';
import { Checkbox, Field, FieldRow, TextInput } from '../ui/Field.tsx';
import { Panel } from '../ui/Panel.tsx';
import { distinctFindings, toneOf } from '../ui/severity.ts';
import { editNode } from './edit-node.ts';
import styles from './Inspector.module.css';
import { NextSteps } from './NextSteps.tsx';
import { StepHooks } from './StepHooks.tsx';
import { StepOnlyIf } from './StepOnlyIf.tsx';
import { StepResult } from './StepResult.tsx';

const COMMON_PHASES = ['plan', 'execute', 'validate', 'review'];

const ACTIONS = (
  <>
    <CommandButton id="changeKind" size="small" />
    <CommandButton id="duplicate" size="small" />
    <CommandButton id="delete" size="small" />
  </>
);

function TitleField({ node }: { node: WorkflowNode }): ReactNode {
  const label = typedLabelOf(node);
  const labelAtFocus = useRef(label);
  const holdsSecret = useHoldsSecret(label);

  /** Renames the step after its new title, if it still has its default name. A secret must not spread to the name. */
  function nameAfterTitle(): void {
    if (label === labelAtFocus.current || holdsSecret) return;
    // The fallback is empty, so a title with no usable character leaves the name as it is.
    const wanted = toName(label.toLowerCase(), '');
    // The rename shares an undo step with the typing of the title.
    const mergeKey = typingMergeKey(node.id, ['label']);
    applyEdit((workflow) => nameIfUnnamed(workflow, node, wanted, useView.getState().flowId), mergeKey);
  }

  return (
    <Field label="Title">
      <TextInput
        data-step-title
        placeholder={node.name}
        value={label}
        onChange={({ target }) => setStepData(node.id, { label: target.value || undefined })}
        onFocus={() => {
          labelAtFocus.current = label;
        }}
        onBlur={nameAfterTitle}
      />
      <SecretNote text={label} />
    </Field>
  );
}

export function StepInspector({ nodeId }: { nodeId: string }): ReactNode {
  const node = useFlow((flow) => nodesById(flow).get(nodeId));
  if (!node) return null;
  const heading = (
    <>
      <KindIcon type={node.type} />
      {kindOf(node).title}
    </>
  );
  return (
    <Panel title="Inspector" heading={heading} actions={ACTIONS} onClose={() => select([])}>
      <TitleField node={node} />
      <div className={styles.form} data-step-form>
        {isKnown(node) ? <StepForm node={node} /> : <CodeBlock>{JSON.stringify(node.data, null, 2)}</CodeBlock>}
        <StepResult node={node} />
      </div>
      <StepOnlyIf node={node} />
      <StepProblems node={node} />
      <NextSteps nodeId={nodeId} />
      <StepHooks nodeId={nodeId} />
      {/* Only steps and groups can be disabled, and only they show a name and a phase. */}
      {canBeDisabled(node) && <CommonFields node={node} />}
    </Panel>
  );
}

function PhaseField({ node }: { node: WorkflowNode }): ReactNode {
  const phasesId = useId();
  const phase = node.phase ?? '';
  // The typed text stays while it means the same phase. Otherwise the space before a second word would disappear.
  const [typedText, setTypedText] = useState<string>();
  const shownText = typedText?.trim() === phase ? typedText : phase;

  function change(text: string): void {
    setTypedText(text);
    editNode(node.id, { phase: text.trim() || undefined }, 'phase');
  }

  return (
    <Field label="Phase">
      <TextInput
        list={phasesId}
        placeholder="None"
        value={shownText}
        onChange={({ target }) => change(target.value)}
        onBlur={() => setTypedText(undefined)}
      />
      <datalist id={phasesId}>
        {COMMON_PHASES.map((common) => (
          <option key={common} value={common} />
        ))}
      </datalist>
    </Field>
  );
}

/** The name, the phase and the Disabled checkbox. */
function CommonFields({ node }: { node: WorkflowNode }): ReactNode {
  function rename(name: string): void {
    applyEdit((workflow) => renameNode(workflow, node.id, name, useView.getState().flowId));
  }

  return (
    <div className={styles.details}>
      <FieldRow>
        <NameField
          label="Name"
          value={node.name}
          refusal={(name) => nameRefusal(name, currentFlow().nodes)}
          onCommit={rename}
        />
        <PhaseField node={node} />
      </FieldRow>
      {kindOf(node).role === 'step' && (
        <p className={styles.muted}>
          Later steps use its result as <code>{`{{steps.${node.name}}}`}</code>.
        </p>
      )}
      <Checkbox
        label="Disabled: left out of the export"
        checked={Boolean(node.disabled)}
        onChange={({ target }) => editNode(node.id, { disabled: target.checked || undefined })}
      />
    </div>
  );
}

function StepProblems({ node }: { node: WorkflowNode }): ReactNode {
  const flowId = useView((view) => view.flowId);
  const problems = useProblems((state) => problemsOfNode(state, node.id, flowId));
  // Problems with the server are left out, because the MCP step's form shows them with their remedies.
  const distinct = distinctFindings(problems?.filter((problem) => !isServerFinding(problem)) ?? []);
  return distinct.map((problem) => {
    const { message, detail, severity, hookId } = problem;
    // `detail` is the message without the step's title, which is on screen already. A hook's problem keeps its whole
    // message, because that names the hook.
    const text = hookId === undefined && detail ? detail : message;
    return (
      <Callout key={message} tone={toneOf(severity)}>
        <p>{text}</p>
        <ProblemFixes problem={problem} />
      </Callout>
    );
  });
}
