// An agent that Runsheet has started with pipes, for the editor or for a headless run.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, UserError } from '../../workflow/errors.ts';
import type { RunRedactor } from '../redact.ts';
import type { RunLocation } from '../session.ts';
import type { StoredRun } from '../store.ts';
import { DamagedValueError, readValues } from '../values.ts';
import { Conversation, shownPrompt } from './conversation.ts';
import type { AgentPrompt, Launcher, StreamEvent } from './launcher.ts';
import { PipedProcess, type Program } from './process.ts';
import { closeRun, runAt } from './records.ts';
import type { Ending, Launch, LaunchView, PromptAnswer } from './types.ts';

/** How long the agent gets to report its cost, or to exit by itself. */
const GRACE_MS = 2000;

interface AgentLaunchOptions {
  launcher: Launcher;
  program: Program;
  prompt: string;
  place: RunLocation;
  redact: RunRedactor;
  /** Called after each change, with the agent's event if that was the cause. */
  onChange(event?: StreamEvent): void;
  /** Called once no process is left. */
  cleanUp?(): void;
}

export class AgentLaunch implements Launch {
  readonly ended: Promise<void>;
  readonly conversation: Conversation;
  readonly #id = randomUUID();
  readonly #options: AgentLaunchOptions;
  readonly #process: PipedProcess;
  readonly #prompts = new Map<string, AgentPrompt>();
  #phase: 'working' | 'idle' | 'ended' = 'working';
  #backgroundTasks = 0;
  #costUsd?: number;
  #runId?: string;
  /** The run's `updatedAt` when its values were last searched for secrets. */
  #learnedAt?: string;
  /** Why the latest turn has failed. */
  #turnError?: string;
  /** The conversation already says why the run has stopped. */
  #hasShownReason = false;
  #onTurnEnd?: () => void;
  /** How the run is to end, once `stop` has been called. */
  #requestedEnding?: Ending;
  #isFinishing = false;

  constructor(options: AgentLaunchOptions) {
    const { launcher, program, prompt, redact } = options;
    this.#options = options;
    this.conversation = new Conversation(redact);
    this.#runId = this.run()?.record.id;
    const readEvents = launcher.eventReader();
    this.#process = new PipedProcess(program, options.place.key.session, (line) => {
      for (const event of readEvents(line)) this.#handle(event);
    });
    if (launcher.messages) this.#process.send(launcher.messages.user(prompt));
    else this.#process.closeInput();
    this.ended = this.#closeAfterExit();
  }

  /** The session's run, as it is on disk now. */
  run(): StoredRun | undefined {
    return runAt(this.#options.place);
  }

  /** Whether the agent will do nothing more unless it gets a reply. */
  get isIdle(): boolean {
    return this.#phase === 'idle' && this.#backgroundTasks === 0 && this.#prompts.size === 0;
  }

  get takesReplies(): boolean {
    return this.#options.launcher.messages !== undefined;
  }

  /** How the user allows a call when nobody is there to ask. */
  get howToAllow(): string {
    return this.#options.launcher.howToAllow ?? 'Allow it with --agent-arg.';
  }

  /** Whether the agent still runs, and has not been asked to end. */
  get isActive(): boolean {
    return this.#phase !== 'ended' && !this.#requestedEnding && !this.#isFinishing;
  }

  view(afterEntryNumber = 0): LaunchView {
    const prompts = [...this.#prompts.values()].map(shownPrompt);
    return {
      id: this.#id,
      hasAgent: true,
      phase: this.#shownPhase(),
      runId: this.#runId,
      prompts,
      entries: this.conversation.entriesAfter(afterEntryNumber),
      costUsd: this.#costUsd,
    };
  }

  #shownPhase(): LaunchView['phase'] {
    if (this.#phase === 'ended') return 'ended';
    if (this.#prompts.size > 0) return 'asking';
    // The editor shows 'idle' as a request for a reply, which an agent that has been asked to end no longer takes.
    return this.isIdle && this.isActive ? 'idle' : 'working';
  }

  reply(text: string): void {
    const { launcher, onChange } = this.#options;
    if (!this.isActive || !launcher.messages) {
      throw new UserError('conflict', `${launcher.title} has ended. Resume the run, or start another.`);
    }
    this.#process.send(launcher.messages.user(text));
    this.conversation.addReply(text);
    this.#phase = 'working';
    onChange();
  }

  answer(promptId: string, answer: PromptAnswer): void {
    const { launcher, onChange } = this.#options;
    const prompt = this.#prompts.get(promptId);
    if (!prompt || !launcher.messages) throw new UserError('conflict', 'The agent no longer waits for this answer.');
    assertAnswerFits(prompt, answer);
    this.#prompts.delete(promptId);
    this.#process.send(launcher.messages.answer(prompt, answer));
    this.conversation.addAnswer(prompt, answer);
    onChange();
  }

  /** Lets the agent exit once it has nothing more to do. */
  closeInput(): void {
    this.#process.closeInput();
  }

  /** Ends the agent and all that it has started. */
  async stop(ending: Ending): Promise<void> {
    if (this.isActive) {
      this.#requestedEnding = ending;
      // The record is closed at once, so that a command which dies with the agent does not count as a failed step.
      await Promise.all([this.#closeRun(ending), this.#interrupt()]);
    }
    await this.ended;
  }

  /** Ends an agent whose run is over. A server that the workflow has started on purpose keeps running. */
  async finish(): Promise<void> {
    if (!this.isActive) return;
    this.#isFinishing = true;
    this.#process.closeInput();
    await this.#waitBriefly();
    await this.#process.end();
  }

  /** Ends the agent's process. A turn that is under way is interrupted first, so that the agent can report its cost. */
  async #interrupt(): Promise<void> {
    const { messages } = this.#options.launcher;
    if (messages && this.#phase === 'working') {
      const turnEnded = new Promise<void>((resolve) => {
        this.#onTurnEnd = resolve;
      });
      this.#process.send(messages.interrupt());
      await this.#waitBriefly(turnEnded);
    }
    await this.#process.end();
  }

  async #waitBriefly(...events: Promise<void>[]): Promise<void> {
    await Promise.race([...events, this.#process.exited, sleep(GRACE_MS, undefined, { ref: false })]);
  }

  /**
   * Searches the run's values for new secrets, and masks them in the conversation. A report may have given the run a
   * secret input or result, which the agent can then repeat.
   */
  #learnSecrets(): void {
    const run = this.run();
    if (!run || run.record.updatedAt === this.#learnedAt) return;
    this.#learnedAt = run.record.updatedAt;
    try {
      this.#options.redact.learn(readValues(run) ?? {});
      this.conversation.maskEarlierEntries();
    } catch (error) {
      // A later report has just replaced the value files. This method runs again for that report, so nothing is missed.
      if (!(error instanceof DamagedValueError)) throw error;
    }
  }

  #handle(event: StreamEvent): void {
    if (event.type === 'result') this.#learnSecrets();
    this.conversation.addEvent(event);
    switch (event.type) {
      case 'turnBegan':
        this.#phase = 'working';
        break;
      case 'prompt':
        this.#prompts.set(event.prompt.id, event.prompt);
        break;
      case 'promptWithdrawn':
        this.#prompts.delete(event.id);
        break;
      case 'tasks':
        this.#backgroundTasks = event.count;
        break;
      case 'result':
        // The agent may have started the workflow again.
        this.#runId = this.run()?.record.id ?? this.#runId;
        break;
      case 'turnEnded':
        this.#endTurn(event.costUsd, event.error);
        break;
    }
    this.#options.onChange(event);
  }

  #endTurn(costUsd: number | undefined, error: string | undefined): void {
    this.#phase = 'idle';
    this.#costUsd = costUsd;
    this.#onTurnEnd?.();
    // After `stop`, the turn has ended because Runsheet interrupted it, so its error is not shown.
    if (this.#requestedEnding) return;
    this.#turnError = error && `${this.#options.launcher.title} has failed: ${error}`;
    if (this.#turnError) this.conversation.addNotice(this.#turnError, { isError: true });
    const status = this.run()?.record.status;
    // A failed run keeps its agent, so that it can be retried in the same conversation.
    if (status === 'completed' || status === 'cancelled') void this.finish();
  }

  /** Why the run has stopped, if the agent has exited by itself. `failure` is how its process failed. */
  #endingAfterExit(failure: string | undefined): Ending {
    const { launcher, redact } = this.#options;
    if (this.#turnError) return { status: 'interrupted', reason: redact.text(this.#turnError) };
    if (failure) return { status: 'interrupted', reason: redact.text(`${launcher.title} ${failure}`) };
    const lastWords = this.conversation.lastWords();
    // With 'end', a text that is too long keeps its end instead of its start.
    const quote = lastWords ? ` Its last words were: ${redact.text(lastWords, 'end')}` : '';
    return { status: 'failed', reason: `${launcher.title} stopped before the workflow was finished.${quote}` };
  }

  /** Ends the run's record. If the run was unfinished, the conversation shows the reason once. */
  async #closeRun(ending: Ending): Promise<void> {
    try {
      const wasUnfinished = await closeRun(this.#options.place, ending);
      if (!wasUnfinished || this.#hasShownReason) return;
      this.#hasShownReason = true;
      this.conversation.addNotice(ending.reason, { isError: !this.#requestedEnding });
    } catch (error) {
      this.conversation.addNotice(`The run's record could not be closed. ${messageOf(error)}`, { isError: true });
    }
  }

  /** Waits for the agent to exit, then ends its remaining processes and closes the run's record. */
  async #closeAfterExit(): Promise<void> {
    const failure = await this.#process.exited;
    await this.#process.end();
    const wasStoppedByRunsheet = this.#requestedEnding !== undefined;
    // If the agent has exited by itself, what it has left in the background may be running on purpose.
    if (wasStoppedByRunsheet) this.#process.endOrphans();
    // The conversation already shows a failed turn's error, so `#closeRun` must not add it again.
    if (this.#turnError && !wasStoppedByRunsheet) this.#hasShownReason = true;
    await this.#closeRun(this.#requestedEnding ?? this.#endingAfterExit(failure));
    // If the agent exited during a turn, the last reported cost leaves that turn out. No cost is shown, since it is too
    // low.
    if (this.#phase === 'working') this.#costUsd = undefined;
    this.#prompts.clear();
    this.#options.cleanUp?.();
    this.#phase = 'ended';
    this.#options.onChange();
  }
}

function assertAnswerFits({ questions }: AgentPrompt, answer: PromptAnswer): void {
  if (answer.type === 'deny') return;
  if (!questions) {
    if (answer.type !== 'allow') throw new UserError('invalid', 'The agent asks for permission. Allow or refuse it.');
    return;
  }
  const answers = answer.type === 'answers' ? answer.answers : [];
  const isAnswered = questions.every((_, index) => answers[index]?.some((text) => text.trim() !== ''));
  if (!isAnswered) throw new UserError('invalid', 'Give an answer to each question.');
}
