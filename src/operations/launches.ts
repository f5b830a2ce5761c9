// The runs that the editor has started. Each workflow file has one launch, which is kept until its next.

import { canRetry } from '../engine/recovery.ts';
import { digestOf } from '../project/digest.ts';
import { currentFileOf } from '../project/workflows/moves.ts';
import { AgentLaunch } from '../runs/launch/agent-launch.ts';
import { launchWithoutAgent } from '../runs/launch/own-launch.ts';
import { writeTemporaryExport } from '../runs/launch/temporary-export.ts';
import type { Launch, LaunchCheck, LaunchProblem, LaunchView, PromptAnswer } from '../runs/launch/types.ts';
import { inputsOf } from '../runs/report-arguments.ts';
import { resumeRefusal } from '../runs/resume.ts';
import type { Workflow } from '../workflow/document.ts';
import { UserError } from '../workflow/errors.ts';
import { type CheckedRun, checkRun, launcherOf, planOf, type WorkflowInFile } from './run-checks.ts';
import { launchAgent, missingInputs, type StartRequest, startWithoutAgent } from './start-run.ts';

const RETRY = 'I have fixed the cause. Continue the run: report with --retry, as Runsheet told you.';

interface EditorRequest extends WorkflowInFile {
  inputs: Record<string, string>;
  resume?: string;
}

interface Started {
  launch: Launch;
  /** The workflow's file at the time `startedAt`. It may have been renamed since. */
  file: string;
  startedAt: number;
  exportDigest: string;
}

/** Copies only the fields that the editor shows. */
function shownCheck({ needsAgent, blockers, warnings }: CheckedRun): LaunchCheck {
  const shown = ({ code, message, nodeId, flowId, hookId }: LaunchProblem): LaunchProblem => {
    return { code, message, nodeId, flowId, hookId };
  };
  return { needsAgent, blockers: blockers.map(shown), warnings: warnings.map(shown) };
}

export class Launches {
  readonly #root: string;
  readonly #script?: string;
  readonly #onChange: () => void;
  readonly #started = new Set<Started>();
  /** The launches that are being prepared, by file. */
  readonly #starting = new Map<string, Promise<LaunchCheck>>();

  /** `script` is the path of this `runsheet` command, which the agent of a tracked run calls. */
  constructor(root: string, script: string | undefined, onChange: () => void) {
    this.#root = root;
    this.#script = script;
    this.#onChange = onChange;
  }

  async check(request: WorkflowInFile): Promise<LaunchCheck> {
    return shownCheck(await checkRun(this.#root, request, await launcherOf(), 'editor'));
  }

  /** Says why the run cannot be continued with this workflow. Returns undefined if it can. */
  resumeRefusal(workflow: Workflow, runId: string): string | undefined {
    return resumeRefusal(this.#root, planOf(this.#root, workflow), runId);
  }

  /** The run has started if the check that this returns has no blockers. */
  async start(request: EditorRequest): Promise<LaunchCheck> {
    const { file } = request;
    // Only the phase is needed, so this asks for no entries.
    const phase = this.#find(file)?.launch.view(Infinity).phase;
    const isRunning = phase === 'working' || phase === 'asking';
    if (isRunning || this.#starting.has(file)) {
      throw new UserError('conflict', 'This workflow is running already. Stop it, or wait until it ends.');
    }
    const starting = this.#checkAndStart(request).finally(() => this.#starting.delete(file));
    this.#starting.set(file, starting);
    return starting;
  }

  /**
   * Returns the file's launch. If that is still the launch `id`, it has only the entries numbered above `after`. A
   * newer launch comes with all of its entries.
   */
  read(file: string, id: string, after: number): LaunchView | undefined {
    const launch = this.#find(file)?.launch;
    const view = launch?.view(after);
    return view?.id === id ? view : launch?.view();
  }

  answer(file: string, promptId: string, answer: PromptAnswer): void {
    this.#agentOf(file).answer(promptId, answer);
  }

  reply(file: string, text: string): void {
    this.#agentOf(file).reply(text);
  }

  /** Stops the file's launch. One that is still being prepared is awaited first, so that it is stopped too. */
  async stop(file: string): Promise<void> {
    await Promise.allSettled([this.#starting.get(file)]);
    await this.#find(file)?.launch.stop({ status: 'interrupted', reason: 'It was stopped in the editor.' });
  }

  /** Stops and forgets the launch of a workflow that is being deleted, since nobody could stop its agent afterwards. */
  async discard(file: string): Promise<void> {
    await Promise.allSettled([this.#starting.get(file)]);
    const started = this.#find(file);
    if (!started) return;
    await started.launch.stop({ status: 'interrupted', reason: 'The workflow was deleted.' });
    this.#started.delete(started);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#starting.values());
    const ending = { status: 'interrupted', reason: 'Runsheet was stopped.' } as const;
    await Promise.all([...this.#started].map(({ launch }) => launch.stop(ending)));
  }

  /** The latest launch of the workflow that is now in `file`, even if it began under another file name. */
  #find(file: string): Started | undefined {
    return [...this.#started].findLast((one) => currentFileOf(this.#root, one.file, one.startedAt) === file);
  }

  #agentOf(file: string): AgentLaunch {
    const launch = this.#find(file)?.launch;
    if (launch instanceof AgentLaunch) return launch;
    throw new UserError('notFound', 'No agent is running this workflow. Start a run first.');
  }

  async #checkAndStart(request: EditorRequest): Promise<LaunchCheck> {
    const { workflow, file, resume } = request;
    const checked = await checkRun(this.#root, { workflow, file }, await launcherOf(), 'editor');
    if (checked.blockers.length > 0) return shownCheck(checked);

    // A run that is resumed keeps the inputs that it has.
    const inputs = resume ? new Map<string, string>() : this.#checkedInputs(request);

    const earlier = this.#find(file);
    const exportDigest = digestOf(checked.files);
    // The earlier agent has read the earlier export, so it can retry the run only if the export is unchanged.
    if (earlier?.exportDigest === exportDigest && canRetryInConversation(earlier.launch, resume)) {
      earlier.launch.reply(RETRY);
      return shownCheck(checked);
    }

    await earlier?.launch.stop({ status: 'interrupted', reason: 'The workflow was started again in the editor.' });
    const launch = await this.#launch({ workflow, file, inputs, resume, script: this.#script }, checked);
    if (earlier) this.#started.delete(earlier);
    this.#started.add({ launch, file, startedAt: Date.now(), exportDigest });
    this.#onChange();
    return shownCheck(checked);
  }

  /** Throws if a required input has no value. */
  #checkedInputs({ workflow, inputs: typed }: EditorRequest): Map<string, string> {
    const pairs = Object.entries(typed).map(([name, value]) => `${name}=${value}`);
    const inputs = inputsOf(planOf(this.#root, workflow), pairs);
    const [missing] = missingInputs(workflow, inputs);
    if (missing) throw new UserError('invalid', `The run needs the input "${missing}". Give it a value.`);
    return inputs;
  }

  async #launch(request: StartRequest, { needsAgent, files }: CheckedRun): Promise<Launch> {
    const root = this.#root;
    if (needsAgent) {
      return launchAgent(root, request, {
        launcher: await launcherOf(),
        getExport: () => writeTemporaryExport(root, files),
        onChange: this.#onChange,
      });
    }
    const plan = planOf(root, request.workflow);
    return launchWithoutAgent(root, plan, await startWithoutAgent(root, plan, request), this.#onChange);
  }
}

/** Whether the run's own agent is still there to retry it. That is better than a new agent, because it knows its work. */
function canRetryInConversation(launch: Launch, runId: string | undefined): launch is AgentLaunch {
  if (!(launch instanceof AgentLaunch) || !launch.isActive) return false;
  const run = launch.run();
  if (!run || run.record.id !== runId) return false;
  return canRetry(run);
}
