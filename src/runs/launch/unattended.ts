// Stands in for the user in a headless run. It gives the answers that it was given, and allows nothing.

import { hasCondition, isAnsweredByBranch, type RunPlan, type RunStep } from '../../engine/plan.ts';
import { isSameQuestion } from '../../engine/questions.ts';
import type { RunRecord } from '../../engine/record.ts';
import { lastEntryNumber } from '../../engine/run.ts';
import { shellWord } from '../../export/markdown/escape.ts';
import { UserError } from '../../workflow/errors.ts';
import { isLive } from '../../workflow/run-status.ts';
import { exitOf, findByName } from '../report-arguments.ts';
import type { AgentLaunch } from './agent-launch.ts';
import type { AgentPrompt, StreamEvent } from './launcher.ts';
import { isWaitingToResume } from './records.ts';
import type { Question } from './types.ts';

/** The answers for each step that asks, by its id. */
type Answers = Map<string, string[]>;

const questionSteps = ({ steps }: RunPlan): RunStep[] => steps.filter(({ question }) => question !== undefined);

/** Reads `STEP=LABEL` pairs. Throws for a step that asks nothing, and for a label that picks none of its branches. */
export function parseAnswers(plan: RunPlan, pairs: string[]): Answers {
  const answers: Answers = new Map();
  for (const pair of pairs) {
    // Only the first `=` separates the two, since the answer may contain more.
    const [name = '', answer] = pair.split(/=(.*)/s);
    if (!answer) throw new UserError('invalid', `Write an answer as --answer ${name}=LABEL.`);
    const step = findByName(questionSteps(plan), name, 'question', ['name', 'id']);
    const label = isAnsweredByBranch(step) ? (exitOf(step, answer).label ?? answer) : answer;
    answers.set(step.id, [...(answers.get(step.id) ?? []), label]);
  }
  return answers;
}

function missingAnswer(step: RunStep): string {
  const labels = isAnsweredByBranch(step)
    ? `, where LABEL is one of: ${step.exits.map(({ label }) => label).join(', ')}`
    : '';
  return `The step ${step.word} has no answer to "${step.question}". Give --answer ${shellWord(step.word)}=LABEL${labels}.`;
}

/** An agent that cannot ask gets the answers with its prompt. */
export function answersInWords(plan: RunPlan, answers: Answers): string {
  const lines = questionSteps(plan).flatMap(({ id, word }) => {
    const labels = answers.get(id);
    return labels ? `The user's answer at the step ${word}: ${labels.join(', ')}` : [];
  });
  const rule = 'Nobody is there to ask. Never answer a question yourself: if you have no answer to one, end your turn.';
  return [rule, ...lines].join('\n');
}

export class Unattended {
  readonly #launch: AgentLaunch;
  readonly #plan: RunPlan;
  readonly #answers: Answers;
  /** The number of the run's latest entry when a question in text was last answered. */
  #repliedAt?: number;

  constructor(launch: AgentLaunch, plan: RunPlan, answers: Answers) {
    this.#launch = launch;
    this.#plan = plan;
    this.#answers = answers;
  }

  handle(event: StreamEvent): void {
    const { conversation, isActive } = this.#launch;
    if (!isActive) return;
    switch (event.type) {
      case 'prompt':
        this.#handlePrompt(event.prompt);
        break;
      case 'turnEnded':
        this.#handleTurnEnd(event.error !== undefined);
        break;
      case 'refused': {
        const call = conversation.describeCall(event.callId);
        if (this.#unfinishedRun()) this.#fail(`The agent's settings refused ${call}. ${this.#launch.howToAllow}`);
        break;
      }
      default:
        // An agent that takes no replies sends no prompts, so the run's record is checked after its other events.
        if (!this.#launch.takesReplies) this.#failAtOpenQuestion();
    }
  }

  /** The run's record, unless the run is over. */
  #unfinishedRun(): RunRecord | undefined {
    const run = this.#launch.run();
    if (!run) return undefined;
    return isLive(run.record) || isWaitingToResume(run) ? run.record : undefined;
  }

  #fail(reason: string): void {
    void this.#launch.stop({ status: 'failed', reason });
  }

  /** The questions that the run has reached, or may have reached since the last report. */
  #dueQuestions({ current, ahead = [] }: RunRecord): RunStep[] {
    return questionSteps(this.#plan).filter(({ id }) => current.includes(id) || ahead.includes(id));
  }

  /**
   * Takes the next of the step's answers, since a loop may ask again. The last answer is never used up. A question that
   * allows several choices `takesAll` of them at once.
   */
  #takeAnswer({ id }: RunStep, { takesAll = false } = {}): string[] | undefined {
    const labels = this.#answers.get(id);
    if (!labels || takesAll) return labels;
    if (labels.length > 1) this.#answers.set(id, labels.slice(1));
    return labels.slice(0, 1);
  }

  /**
   * Finds the due step whose question the agent asks. It compares the words, and only if no step has them, the options.
   * Returns undefined unless exactly one step matches, so that no step's answer is given to another question.
   */
  #stepAsking(record: RunRecord, { question, options }: Question): RunStep | undefined {
    const due = this.#dueQuestions(record);
    const offered = new Set(options.map(({ label }) => label));
    const hasSameOptions = ({ exits }: RunStep): boolean =>
      exits.length === offered.size && exits.every(({ label = '' }) => offered.has(label));
    const byWords = due.filter((step) => isSameQuestion(step.question ?? '', question));
    const matches = byWords.length > 0 ? byWords : due.filter(hasSameOptions);
    return matches.length === 1 ? matches[0] : undefined;
  }

  /**
   * Fails the run if it has reached a question for which no `--answer` was given. This is for an agent that cannot ask,
   * and that might otherwise make up an answer.
   */
  #failAtOpenQuestion(): void {
    const { current = [] } = this.#unfinishedRun() ?? {};
    // The agent may yet skip a step that has a condition.
    const alwaysAsked = questionSteps(this.#plan).filter((one) => !hasCondition(one));
    const step = alwaysAsked.find(({ id }) => current.includes(id) && !this.#answers.has(id));
    if (step) this.#fail(missingAnswer(step));
  }

  #handlePrompt(prompt: AgentPrompt): void {
    const record = this.#unfinishedRun();
    if (!record) {
      this.#launch.answer(prompt.id, { type: 'deny', message: 'The run is over, and nobody is there to ask.' });
      return;
    }
    if (!prompt.questions) {
      const call = this.#launch.conversation.describePrompt(prompt);
      this.#fail(`Nobody was there to allow ${call}. ${this.#launch.howToAllow}`);
      return;
    }
    const answers: string[][] = [];
    for (const asked of prompt.questions) {
      const step = this.#stepAsking(record, asked);
      const labels = step && this.#takeAnswer(step, { takesAll: asked.multiSelect });
      if (!labels) {
        const question = this.#launch.conversation.describeQuestion(asked);
        this.#fail(step ? missingAnswer(step) : `Nobody was there to answer the agent's question "${question}".`);
        return;
      }
      answers.push(labels);
    }
    this.#launch.answer(prompt.id, { type: 'answers', answers });
  }

  #handleTurnEnd(hasFailed: boolean): void {
    const record = this.#unfinishedRun();
    if (!record) {
      void this.#launch.finish();
      return;
    }
    // The agent exits when its input is closed, and the launch then ends the run with the turn's error.
    if (hasFailed) this.#launch.closeInput();
    // An agent that is not idle, as when it has a background task, continues without a reply.
    else if (this.#launch.isIdle) this.#answerInText(record);
  }

  /**
   * Handles an agent that has ended its turn during the run. If the current step is a question, the agent has probably
   * asked it in text, and gets the answer once. Otherwise its input is closed, so that it exits.
   */
  #answerInText(record: RunRecord): void {
    const step = questionSteps(this.#plan).find(({ id }) => record.current.includes(id));
    const position = lastEntryNumber(record);
    const hasRepliedHere = this.#repliedAt === position;
    if (step && !this.#answers.has(step.id)) {
      this.#fail(missingAnswer(step));
    } else if (step && this.#launch.takesReplies && !hasRepliedHere) {
      this.#repliedAt = position;
      this.#launch.reply(`My answer to "${step.question}" is: ${this.#takeAnswer(step)?.join(', ')}`);
    } else {
      this.#launch.closeInput();
    }
  }
}
