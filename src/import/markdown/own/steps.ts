import { COMMAND, HAND_OFF, LOOP, WAYS } from '../../../export/wording.ts';
import { DEFAULT_MAX_ITEMS } from '../../../workflow/kinds/for-each.ts';
import { DONE_PORT, EACH_PORT, FAILURE_PORT, OUTPUT_PORT } from '../../../workflow/kinds/kind.ts';
import { agent } from './agents.ts';
import { decision, question } from './decisions.ts';
import { jsonIn } from './line.ts';
import { readAction } from './mcp.ts';
import type { Passage } from './passage.ts';
import type { Reading, ReadStep, StepReader, Way } from './reading.ts';

const portsFor = (ways: Way[], ports: Record<string, string>): (string | undefined)[] =>
  ways.map(({ when }) => Object.entries(ports).find(([phrase]) => when.takeWhole(phrase))?.[1]);

const end: StepReader = (passage) => {
  const phrases = [WAYS.finished, WAYS.returns].flatMap((finish) => [`${finish}.`, `${finish}${WAYS.whenAllEnded}.`]);
  return phrases.some((phrase) => passage.take(phrase)) ? { type: 'end', data: {} } : undefined;
};

const mcp: StepReader = (passage) => {
  const data = readAction(passage);
  return data && { type: 'mcp', data };
};

const shell: StepReader = (passage, ways) => {
  const [how] = passage.take(COMMAND.run) ?? passage.take(COMMAND.byRunsheet) ?? [];
  const ports = portsFor(ways, { [COMMAND.passed]: OUTPUT_PORT, [COMMAND.failed]: FAILURE_PORT });
  if (!how && !ports.includes(OUTPUT_PORT)) return undefined;
  const json = (): unknown => jsonIn(passage.takeFence('json') ?? '{}');
  const data = {
    command: passage.take(COMMAND.asJson) ? json() : (passage.takeFence('sh') ?? ''),
    env: passage.take(COMMAND.environment) && json(),
    cwd: how?.take(COMMAND.folder)?.[0]?.code,
    timeoutSeconds: Number(how?.take(COMMAND.timeout)?.[0]?.text) || undefined,
    required: passage.take(COMMAND.required) && true,
  };
  return { type: 'shell', data, ports };
};

const forEach: StepReader = (passage, ways) => {
  const parallel = ways.some(({ when }) => when.startsWith(LOOP.eachAtOnce)) || undefined;
  const ports = portsFor(ways, {
    [LOOP.each]: EACH_PORT,
    [LOOP.eachAtOnce]: EACH_PORT,
    [LOOP.done]: DONE_PORT,
    [LOOP.doneAtOnce]: DONE_PORT,
  });
  if (!ports.includes(EACH_PORT)) return undefined;
  passage.take(LOOP.described);
  const items = passage.lead.take(LOOP.variable)?.[0]?.code ?? passage.takeFence('text') ?? '';
  const rules = passage.find(LOOP.limit);
  const limit = Number.parseInt(rules?.take(LOOP.limit)?.[0]?.text ?? '', 10);
  rules?.take(` ${LOOP.anew}`);
  const maxItems = limit > 0 && limit !== DEFAULT_MAX_ITEMS ? limit : undefined;
  return { type: 'forEach', data: { items, parallel, maxItems }, ports };
};

const skill: StepReader = (passage) => {
  const { lead } = passage;
  const loaded = lead.take(HAND_OFF.load);
  const full = (loaded ?? lead.take(HAND_OFF.run))?.[0]?.code;
  if (full === undefined) return undefined;
  for (const phrase of [HAND_OFF.withTool, HAND_OFF.task, '.']) lead.take(phrase);
  const [, pluginName, name = full] = /^(.+?):(.+)$/.exec(full) ?? [];
  const data = {
    name,
    pluginName,
    executionMode: loaded ? 'load' : 'execute',
    executionPrompt: passage.takeFence('text'),
  };
  return { type: 'skill', data };
};

const codex: StepReader = (passage) => {
  const [command, input] = passage.lead.takeWhole(HAND_OFF.codex) ?? [];
  if (!command) return undefined;
  const shellWords = (command.code.match(/(?:'[^']*'|\\'|[^\s'])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|\\(')/g, '$1$2'),
  );
  const option = (start: string): string | undefined =>
    shellWords.find((word) => word.startsWith(start))?.slice(start.length);
  const data = {
    promptMode: input?.startsWith(HAND_OFF.generated) ? 'ai-generated' : 'fixed',
    prompt: passage.takeFence('text') ?? '',
    model: option('--model='),
    reasoningEffort: option('model_reasoning_effort='),
    sandbox: option('--sandbox='),
    skipGitRepoCheck: shellWords.includes('--skip-git-repo-check') || undefined,
  };
  return { type: 'codex', data };
};

const branchSession: StepReader = (passage) =>
  passage.lead.takeWhole(HAND_OFF.pause) && {
    type: 'branchSession',
    data: { workDescription: passage.takeFence('text') ?? '' },
  };

/** A step that says nothing of ours is a prompt, with all of its text. */
export function readStep(passage: Passage, ways: Way[], reading: Reading, leadsOn: boolean): ReadStep {
  for (const read of [
    ...(leadsOn ? [] : [end]),
    mcp,
    agent,
    skill,
    codex,
    branchSession,
    question,
    shell,
    forEach,
    decision,
  ]) {
    const step = read(passage, ways, reading);
    if (step) return step;
  }
  return { type: 'prompt', data: { prompt: passage.takePrompt() } };
}
