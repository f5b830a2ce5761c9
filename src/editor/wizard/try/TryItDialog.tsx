import { Play, Square } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import type { McpAction, ToolSnapshot } from '../../../workflow/mcp/action.ts';
import type { Schema } from '../../../workflow/mcp/arguments/shapes.ts';
import { startingArguments } from '../../../workflow/mcp/arguments/values.ts';
import { revealHidden } from '../../../workflow/mcp/server-text.ts';
import { isReadOnly, readOnlyFirst } from '../../../workflow/mcp/tools.ts';
import type { Rule } from '../../../workflow/rules.ts';
import { ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { useConnection, useServer, useToolList } from '../../servers/store.ts';
import { Button } from '../../ui/Button.tsx';
import { Dialog } from '../../ui/Dialog.tsx';
import { Callout, CodeBlock } from '../../ui/Feedback.tsx';
import { Field, Select, TextArea, TextInput } from '../../ui/Field.tsx';
import { confirm } from '../../ui/notices.ts';
import { SchemaForm } from '../form/SchemaForm.tsx';
import { useForm } from '../form/use-form.ts';
import { Aside } from '../pages/Aside.tsx';
import pages from '../pages/pages.module.css';
import { ToolSummary } from '../ToolSummary.tsx';
import { CallView } from './CallView.tsx';
import type { StepPicks } from './PickFields.tsx';
import { useSamples } from './samples.ts';
import styles from './try.module.css';
import { type Call, useCall } from './use-call.ts';

const DEFAULT_TIMEOUT_SECONDS = 30;
const MAX_TIMEOUT_SECONDS = 86_400;
const EMPTY = {};
const NO_HOOK: HookContext = { known: new Map() };

/** What a hook or a rehearsal adds to an action. */
export interface HookContext {
  timeoutSeconds?: number;
  expect?: Rule;
  /** The values that Runsheet gives it, by variable. */
  known: ReadonlyMap<string, unknown>;
}

interface TryItProps {
  action: McpAction;
  hook?: HookContext;
  /** Given for a step, which can take its fields from the result. */
  picks?: StepPicks;
  /** Keeps the outcome as a rehearsal's sample. */
  onOutcome?(outcome: Call['outcome']): void;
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

/** Calls an action's tool for real. Where the agent would choose the tool or the arguments, the user does. */
export default function TryItDialog({ action, hook = NO_HOOK, picks, onOutcome, onClose }: TryItProps): ReactNode {
  const { serverId, mode } = action;
  useConnection(serverId);
  const server = useServer(serverId);
  const tools = useToolList(serverId)?.tools;
  const [toolName, setToolName] = useState(action.toolName ?? '');
  const [typed, setTyped] = useState<Schema>();
  const [seconds, setSeconds] = useState(String(hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS));
  const { call, start, cancel, answer } = useCall();

  // Use the live tool, so that an outdated snapshot cannot skip the confirmation.
  const tool = tools?.find(({ name }) => name === toolName);
  const root = tool?.inputSchema ?? EMPTY;
  const samples = useSamples(root, action.parameterValues ?? EMPTY, hook.known, hook.expect);
  const entered = useMemo(() => typed ?? startingArguments(root), [typed, root]);
  const values = mode === 'detailed' ? samples.filled : entered;
  const form = useForm({ root, values, onChange: setTyped });
  const request = JSON.stringify({ name: toolName, arguments: values }, null, 2);
  // An agent that chooses its own tool may not get a result of this shape.
  const stepPicks = mode === 'fullNaturalLanguage' ? undefined : picks;
  const isRunning = call !== undefined && !call.outcome;
  const timeoutSeconds = Number(seconds);
  function findObstacle(): string | undefined {
    if (!tools) return `${serverId} is not available.`;
    if (!tool) return 'Choose a tool.';
    if (samples.obstacle) return samples.obstacle;
    const isTimeoutValid = timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS;
    return isTimeoutValid ? form.obstacle : 'The timeout must be over 0 seconds, and at most a day.';
  }
  const obstacle = findObstacle();

  async function run(): Promise<void> {
    if (!tool) return;
    const isAllowed = isReadOnly(tool) || (await confirmWrite(tool, serverId, request));
    if (!isAllowed) return;
    const expect = hook.expect && { rule: hook.expect, samples: samples.ruleValues };
    const outcome = await start({ name: serverId, tool: tool.name, arguments: values, timeoutSeconds, expect });
    onOutcome?.(outcome);
  }

  function runOnEnter(event: KeyboardEvent): void {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (!obstacle && !isRunning) void run();
  }

  function describeSaving(): string {
    if (onOutcome) return 'Its result is kept as the sample.';
    return stepPicks ? 'Its result is saved only if you ask.' : 'Nothing here is saved.';
  }

  return (
    <Dialog
      title={`Try ${action.toolName || serverId}`}
      description={`A real call to the server. ${describeSaving()}`}
      size="large"
      onClose={onClose}
      footer={
        <>
          <div className={styles.timeout}>
            Timeout
            <TextInput
              aria-label="Timeout in seconds"
              type="number"
              min={1}
              value={seconds}
              onChange={({ target }) => setSeconds(target.value)}
            />
            seconds
          </div>
          <p className={styles.obstacle}>{obstacle}</p>
          <Button onClick={onClose}>Done</Button>
          <Button
            variant={isRunning ? 'secondary' : 'primary'}
            icon={isRunning ? Square : Play}
            disabled={!isRunning && Boolean(obstacle)}
            onClick={isRunning ? cancel : run}
          >
            {isRunning ? 'Cancel' : 'Run'}
          </Button>
        </>
      }
    >
      <div className={styles.split}>
        <div className={pages.main}>
          {server && <ServerRemedy server={server} />}
          {mode === 'fullNaturalLanguage' && (
            <Field label="Tool" hint="In a run, the agent chooses.">
              <Select
                value={toolName}
                disabled={isRunning}
                onChange={({ target }) => {
                  setToolName(target.value);
                  setTyped(undefined);
                }}
              >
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
          {tools && toolName && !tool && <Callout tone="warning">The server no longer has {toolName}.</Callout>}
          {samples.fields.map(({ path, text }) => (
            <Field key={path} label={`Sample for {{${path}}}`}>
              <TextArea
                rows={1}
                value={text}
                onChange={({ target }) => samples.set(path, target.value)}
                onKeyDown={runOnEnter}
              />
            </Field>
          ))}
          {tool && mode !== 'detailed' && <SchemaForm key={toolName} form={form} />}
          {tool && (
            <section className="stack" aria-label="Request">
              <h3>Request</h3>
              <CodeBlock>{request}</CodeBlock>
            </section>
          )}
        </div>
        <Aside label="Result">
          <CallView call={call?.request.tool === toolName ? call : undefined} picks={stepPicks} onAnswer={answer} />
        </Aside>
      </div>
    </Dialog>
  );
}
