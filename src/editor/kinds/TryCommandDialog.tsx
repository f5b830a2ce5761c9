import { Play, Square } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { parseResult } from '../../engine/results.ts';
import type { Line } from '../../server/contract.ts';
import { sourceOf } from '../../workflow/attachments.ts';
import { messageOf } from '../../workflow/errors.ts';
import type { Command } from '../../workflow/kinds/kind.ts';
import { asText } from '../../workflow/mcp/arguments/fill.ts';
import { type NodeOf, outputsOf } from '../../workflow/node.ts';
import { durationInWords } from '../../workflow/run-status.ts';
import { backend, localApp } from '../backend/backend.ts';
import { currentWorkflow } from '../store/document.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Badge, Callout, CodeBlock, EmptyState, Spinner } from '../ui/Feedback.tsx';
import { Aside } from '../wizard/pages/Aside.tsx';
import pages from '../wizard/pages/pages.module.css';
import { SampleFields } from '../wizard/try/SampleFields.tsx';
import { useSamples } from '../wizard/try/samples.ts';
import styles from '../wizard/try/try.module.css';
import { CommandText } from './CommandText.tsx';

type TriedCommand = Line<'POST commands/try'>;
type Attempt = 'running' | (TriedCommand & { durationMs: number });

/** A command gets its variables through its environment, which has no schema. */
const NO_SCHEMA = {};
const EMPTY_ENV = {};

/** The variable and the path of each attached file. Paths are absolute, since the command may start elsewhere. */
function attachedFiles(root: string): [string, string][] {
  return (currentWorkflow().attachments ?? []).map((file) => [`files.${file.name}`, `${root}/${sourceOf(file)}`]);
}

interface TryCommandProps {
  node: NodeOf<'shell'>;
  /** A rehearsal's values, by variable. */
  known?: ReadonlyMap<string, unknown>;
  /** Keeps the outcome as a rehearsal's sample. */
  onOutcome?(outcome: TriedCommand): void;
  onClose(): void;
}

/** Loads the project's folder, and then shows the dialog. */
export default function TryCommandDialog(props: TryCommandProps): ReactNode {
  const { onClose } = props;
  const [root, setRoot] = useState<string>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    backend.workflows.project().then(
      (project) => setRoot(project.root),
      (error: unknown) => setFailure(messageOf(error)),
    );
  }, []);
  if (root !== undefined) return <TryInProject {...props} root={root} />;
  if (failure === undefined) return null;
  return (
    <Dialog title="Try the command" onClose={onClose}>
      <Callout tone="danger">{failure}</Callout>
    </Dialog>
  );
}

/** Runs the command on the server. It never rejects: an error, or a stop through `signal`, is an outcome too. */
async function runCommand(command: Command, signal: AbortSignal): Promise<TriedCommand> {
  try {
    // The reply is a stream with a single line.
    for await (const outcome of localApp().commands.try(command, { signal })) return outcome;
    throw new Error('Runsheet stopped before the command ended. Start it again in the terminal.');
  } catch (error) {
    const message = signal.aborted ? 'You stopped it. What it had already done is not undone.' : messageOf(error);
    return { stdout: '', stderr: '', error: message };
  }
}

interface CommandRunner {
  /** The latest attempt. It is undefined before the first. */
  attempt: Attempt | undefined;
  run(): Promise<void>;
  stop(): void;
}

/** Runs a command on request, and stops it on unmount. `onOutcome` is not called for a run that was stopped. */
function useCommandRunner(command: Command, onOutcome: TryCommandProps['onOutcome']): CommandRunner {
  const [attempt, setAttempt] = useState<Attempt>();
  const controller = useRef<AbortController>(undefined);
  useEffect(() => () => controller.current?.abort(), []);

  async function run(): Promise<void> {
    controller.current = new AbortController();
    const { signal } = controller.current;
    const startedAt = performance.now();
    setAttempt('running');
    const outcome = await runCommand(command, signal);
    setAttempt({ ...outcome, durationMs: performance.now() - startedAt });
    if (!signal.aborted) onOutcome?.(outcome);
  }

  return { attempt, run, stop: () => controller.current?.abort() };
}

function TryInProject({ node, known, onOutcome, onClose, root }: TryCommandProps & { root: string }): ReactNode {
  const knownValues = useMemo(() => new Map([...(known ?? []), ...attachedFiles(root)]), [known, root]);
  const samples = useSamples(NO_SCHEMA, node.data.env ?? EMPTY_ENV, knownValues);
  const env = Object.fromEntries(Object.entries(samples.filled).map(([name, value]) => [name, asText(value)]));
  const command = { ...node.data, env };
  const { attempt, run, stop } = useCommandRunner(command, onOutcome);
  const sampleNote = onOutcome ? ' Its result is kept as the sample.' : '';

  return (
    <Dialog
      title="Try the command"
      description={`It really runs in this project, with your rights and no sandbox.${sampleNote}`}
      size="large"
      onClose={onClose}
      footer={
        <>
          <p className={styles.obstacle}>{samples.obstacle}</p>
          <Button onClick={onClose}>Done</Button>
          {attempt === 'running' ? (
            <Button variant="secondary" icon={Square} onClick={stop}>
              Stop
            </Button>
          ) : (
            <Button variant="primary" icon={Play} disabled={Boolean(samples.obstacle)} onClick={run}>
              Run
            </Button>
          )}
        </>
      }
    >
      <div className={styles.split}>
        <div className={pages.main}>
          <SampleFields samples={samples} />
          <section className="stack" aria-label="What runs">
            <h3>What runs</h3>
            <CommandText command={command} />
          </section>
        </div>
        <Aside label="Result">
          {attempt ? (
            <AttemptView attempt={attempt} node={node} />
          ) : (
            <EmptyState icon={Play} title="Not run yet">
              Press Run to see whether the command passes.
            </EmptyState>
          )}
        </Aside>
      </div>
    </Dialog>
  );
}

/** Says why the output of a command that passed does not fit the step's result fields. Returns undefined if it does. */
function outputError(node: NodeOf<'shell'>, { exitCode, stdout }: TriedCommand): string | undefined {
  try {
    if (exitCode === 0 && outputsOf(node).length > 0) parseResult(outputsOf(node), stdout);
  } catch (error) {
    return `Its output does not fit the result’s fields. ${messageOf(error)}`;
  }
}

/** Shows the end of the output, because test runners print their summary last. */
function scrollToEnd(section: HTMLElement | null): void {
  const output = section?.querySelector('pre');
  output?.scrollTo({ top: output.scrollHeight });
}

function AttemptView({ attempt, node }: { attempt: Attempt; node: NodeOf<'shell'> }): ReactNode {
  if (attempt === 'running') {
    return (
      <div className={styles.verdict} role="status">
        <Spinner label="Running" />
        <b>Running…</b>
        {/* The style moves the last child to the right, so this holds the place of the duration. */}
        <span />
      </div>
    );
  }
  const { exitCode, stdout, stderr, durationMs } = attempt;
  const error = attempt.error ?? outputError(node, attempt);
  return (
    <>
      <div className={styles.verdict} role="status">
        {exitCode === 0 && !error ? <Badge tone="success">Passed</Badge> : <Badge tone="danger">Failed</Badge>}
        {exitCode !== undefined && <span>Exit code {exitCode}</span>}
        <span>{durationInWords(durationMs)}</span>
      </div>
      {error && <Callout tone="danger">{error}</Callout>}
      <OutputSection title="Output" text={stdout} />
      <OutputSection title="Error output" text={stderr} />
    </>
  );
}

function OutputSection({ title, text }: { title: string; text: string }): ReactNode {
  if (!text) return null;
  return (
    <section className="stack" aria-label={title} ref={scrollToEnd}>
      <h3>{title}</h3>
      <CodeBlock>{text.trimEnd()}</CodeBlock>
    </section>
  );
}
