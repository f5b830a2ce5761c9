import { Play, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import type { McpAction, ToolSnapshot } from '../../../workflow/mcp/action.ts';
import type { Schema } from '../../../workflow/mcp/arguments/shapes.ts';
import { startingArguments } from '../../../workflow/mcp/arguments/starting-values.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { isReadOnly, readOnlyFirst } from '../../../workflow/mcp/tools.ts';
import type { Rule } from '../../../workflow/rules.ts';
import { ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { useConnection, useServer, useToolList } from '../../servers/store.ts';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { Field, Select, TextInput } from '../../ui/Field.tsx';
import { confirm } from '../../ui/notices.ts';
import { SchemaForm } from '../form/SchemaForm.tsx';
import { type Form, useForm } from '../form/use-form.ts';
import { Aside } from '../pages/Aside.tsx';
import pages from '../pages/pages.module.css';
import { ToolSummary } from '../ToolSummary.tsx';
import { CallView } from './CallView.tsx';
import type { StepResultFields } from './PickFields.tsx';
import { SampleFields } from './SampleFields.tsx';
import { type Samples, useSamples } from './samples.ts';
import styles from './try.module.css';
import { type CallOutcome, useCall } from './use-call.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;
const MAX_TIMEOUT_SECONDS = 86_400;
const EMPTY = {};
const NO_HOOK: TryContext = { known: new Map() };

/** What a hook or a rehearsal adds to an action. */
export interface TryContext {
  timeoutSeconds?: number;
  expect?: Rule;
  /** The values that need no sample, by the variable's path. */
  known: ReadonlyMap<string, unknown>;
}

interface TryItProps {
  action: McpAction;
  hook?: TryContext;
  /** Given for a step, which can take its fields from the result. */
  resultFields?: StepResultFields;
  /** Keeps the outcome as a rehearsal's sample. */
  onOutcome?(outcome: CallOutcome): void;
  onClose(): void;
}

function confirmWrite({ name }: ToolSnapshot, server: string, request: string): Promise<boolean> {
  return confirm({
    title: `Call ${name}?`,
    message: (
      <div className="stack">
        <p>This is a real call to {server}. The tool is not marked read-only, so it may change or delete things.</p>
        <CodeBlock>{request}</CodeBlock>
      </div>
    ),
    confirmLabel: 'Call it',
    danger: true,
  });
}

/** The call that the user is putting together. */
interface CallDraft {
  /** Undefined while the server is not available. */
  tools?: ToolSnapshot[];
  toolName: string;
  /** Undefined if no tool is chosen, or the server no longer has it. */
  tool?: ToolSnapshot;
  chooseTool(name: string): void;
  samples: Samples;
  /** Its values are the arguments that are sent. */
  form: Form;
  /** The tool's name and its arguments, as JSON. */
  requestText: string;
}

/** In detailed mode the arguments are the action's own, filled in with samples. In the other modes the user types them. */
function useCallDraft(action: McpAction, hook: TryContext): CallDraft {
  const tools = useToolList(action.serverId)?.tools;
  const [toolName, setToolName] = useState(action.toolName ?? '');
  const [typedValues, setTypedValues] = useState<Schema>();
  // The tool comes from the server's list. The action's copy may be outdated, and wrongly say that it is read-only.
  const tool = tools?.find(({ name }) => name === toolName);
  const schema = tool?.inputSchema ?? EMPTY;
  const samples = useSamples(schema, action.parameterValues ?? EMPTY, hook.known, hook.expect);
  const startingValues = useMemo(() => startingArguments(schema), [schema]);
  const values = action.mode === 'detailed' ? samples.filled : (typedValues ?? startingValues);
  const form = useForm({ root: schema, values, onChange: setTypedValues });
  const requestText = JSON.stringify({ name: toolName, arguments: values }, null, 2);

  function chooseTool(name: string): void {
    setToolName(name);
    setTypedValues(undefined);
  }

  return { tools, toolName, tool, chooseTool, samples, form, requestText };
}

/** Says why the call cannot be made yet. Returns undefined if it can. */
function obstacleOf(serverId: string, draft: CallDraft, timeoutSeconds: number): string | undefined {
  if (!draft.tools) return `${serverId} is not available.`;
  if (!draft.tool) return 'Choose a tool.';
  if (draft.samples.obstacle) return draft.samples.obstacle;
  const isTimeoutValid = timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS;
  if (!isTimeoutValid) return 'The timeout must be over 0 seconds, and at most a day.';
  return draft.form.obstacle;
}

function describeSaving({ onOutcome, resultFields }: Pick<TryItProps, 'onOutcome' | 'resultFields'>): string {
  if (onOutcome) return 'Its result is kept as the sample.';
  return resultFields ? 'Its result is saved only if you ask.' : 'Nothing here is saved.';
}

/** Calls an action's tool for real. Where the agent would choose the tool or the arguments, the user does. */
export default function TryItDialog({
  action,
  hook = NO_HOOK,
  resultFields,
  onOutcome,
  onClose,
}: TryItProps): ReactNode {
  const { serverId } = action;
  useConnection(serverId);
  const draft = useCallDraft(action, hook);
  const [timeoutText, setTimeoutText] = useState(String(hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS));
  const { call, start, cancel, answer } = useCall();

  const timeoutSeconds = Number(timeoutText);
  const obstacle = obstacleOf(serverId, draft, timeoutSeconds);
  const isRunning = call !== undefined && !call.outcome;
  const callOfChosenTool = call?.request.tool === draft.toolName ? call : undefined;
  // No fields can be picked if the agent chooses the tool, since in a run it may call one with a different result.
  const pickableFields = action.mode === 'fullNaturalLanguage' ? undefined : resultFields;

  async function run(): Promise<void> {
    const { tool, samples, form, requestText } = draft;
    if (!tool || obstacle || isRunning) return;
    const isAllowed = isReadOnly(tool) || (await confirmWrite(tool, serverId, requestText));
    if (!isAllowed) return;
    const expect = hook.expect && { rule: hook.expect, samples: samples.ruleValues };
    const outcome = await start({ name: serverId, tool: tool.name, arguments: form.values, timeoutSeconds, expect });
    onOutcome?.(outcome);
  }

  return (
    <Dialog
      title={`Try ${action.toolName || serverId}`}
      description={`A real call to the server. ${describeSaving({ onOutcome, resultFields: pickableFields })}`}
      size="large"
      onClose={onClose}
      footer={
        <>
          <TimeoutField text={timeoutText} onChange={setTimeoutText} />
          <p className={styles.obstacle}>{obstacle}</p>
          <Button onClick={onClose}>Done</Button>
          {/* Cancel and Run take the same position, so React reuses the button and it keeps the focus. */}
          {isRunning ? (
            <Button variant="secondary" icon={Square} onClick={cancel}>
              Cancel
            </Button>
          ) : (
            <Button variant="primary" icon={Play} disabled={Boolean(obstacle)} onClick={run}>
              Run
            </Button>
          )}
        </>
      }
    >
      <div className={styles.split}>
        <CallFields action={action} draft={draft} isRunning={isRunning} onRun={run} />
        <Aside label="Result">
          <CallView call={callOfChosenTool} resultFields={pickableFields} onAnswer={answer} />
        </Aside>
      </div>
    </Dialog>
  );
}

function TimeoutField({ text, onChange }: { text: string; onChange(text: string): void }): ReactNode {
  return (
    <div className={styles.timeout}>
      Timeout
      <TextInput
        aria-label="Timeout in seconds"
        type="number"
        min={1}
        value={text}
        onChange={({ target }) => onChange(target.value)}
      />
      seconds
    </div>
  );
}

interface CallFieldsProps {
  action: McpAction;
  draft: CallDraft;
  isRunning: boolean;
  onRun(): void;
}

/** What the user fills in before the call, and the request that results. */
function CallFields({ action: { serverId, mode }, draft, isRunning, onRun }: CallFieldsProps): ReactNode {
  const server = useServer(serverId);
  const { tools, toolName, tool, chooseTool, samples: variableValues, form, requestText } = draft;
  // In detailed mode the step has its own arguments. In the other modes the user writes them, in the agent's place.
  const needsArguments = mode !== 'detailed';
  const isToolGone = tools !== undefined && toolName !== '' && !tool;

  function runOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    onRun();
  }

  return (
    <div className={pages.main}>
      {server && <ServerRemedy server={server} />}
      {mode === 'fullNaturalLanguage' && (
        <Field label="Tool" hint="In a run, the agent chooses.">
          <Select value={toolName} disabled={isRunning} onChange={({ target }) => chooseTool(target.value)}>
            <option value="">Choose a tool</option>
            {readOnlyFirst(tools ?? []).map(({ name }) => (
              <option key={name} value={name}>
                {revealHidden(name)}
              </option>
            ))}
          </Select>
        </Field>
      )}
      {tool && <ToolSummary tool={tool} />}
      {isToolGone && <Callout tone="warning">The server no longer has {revealHidden(toolName)}.</Callout>}
      <SampleFields samples={variableValues} onKeyDown={runOnEnter} />
      {tool && needsArguments && <SchemaForm key={toolName} form={form} />}
      {tool && (
        <section className="stack" aria-label="Request">
          <h3>Request</h3>
          <CodeBlock>{requestText}</CodeBlock>
        </section>
      )}
    </div>
  );
}
