// Finds the secrets in a workflow and its attached files, and reports them as problems.

import { escapeRegExp } from '../secrets/escape-reg-exp.ts';
import { findSecrets, findSecretsInBytes, fingerprintOf, WITHHELD_MARK, WITHHELD_PREFIX } from '../secrets/find.ts';
import { finderOf } from '../secrets/finder.ts';
import { distinctHints, hintOf } from '../secrets/hint.ts';
import {
  findSecretsInJson,
  forEachText,
  type JsonPath,
  mapTexts,
  type PlacedSecret,
  replaceSecrets,
} from '../secrets/json.ts';
import { spellingsIn } from '../secrets/spellings.ts';
import type { Flow, Workflow } from './document.ts';
import { UserError } from './errors.ts';
import { titleOf } from './node.ts';
import { type Finding, finding, type Problem, paramsOf, withPlace } from './problem.ts';
import { excerpt, textsVisitedBy } from './values.ts';

export const isMarkedNotSecret = ({ notSecrets }: Pick<Workflow, 'notSecrets'>, value: string): boolean =>
  notSecrets?.includes(fingerprintOf(value)) ?? false;

/** `known` are values that are secret whatever they look like. */
export function secretsIn(workflow: Workflow, known?: readonly string[]): PlacedSecret[] {
  return findSecretsInJson(workflow, known).filter(({ value }) => !isMarkedNotSecret(workflow, value));
}

export const holdsSecret = (text: string, known: readonly string[]): boolean => findSecrets(text, { known }).length > 0;

/** The value that a problem is about, if it is about a secret. */
export function secretOf(problem: Finding): string | undefined {
  const params =
    paramsOf(problem, 'SECRET_FOUND') ??
    paramsOf(problem, 'SECRET_IN_ATTACHMENT') ??
    paramsOf(problem, 'CALL_HAS_SECRET');
  return params?.value;
}

/** The values of the secrets that the problems are about. */
export const secretsReportedBy = (problems: readonly Finding[]): string[] =>
  problems.flatMap((problem) => secretOf(problem) ?? []);

/** These keys only hold the fields of a step or a hook, so a message leaves them out of a field's name. */
const WRAPPER_KEYS: JsonPath = ['data', 'action'];

/**
 * Makes a problem about the field at `path`. It is placed on the step or hook that has the field. Any other field is
 * named in full instead: by its input, or else by its whole path.
 */
function problemAt(workflow: Workflow, path: JsonPath, findingFor: (fieldName: string) => Finding): Problem {
  const subFlow = path[0] === 'subAgentFlows' ? workflow.subAgentFlows?.[Number(path[1])] : undefined;
  const flow: Flow = subFlow ?? workflow;
  const subFlowPlace = subFlow ? { flowId: subFlow.id } : {};
  // A path into a sub-flow starts with `subAgentFlows` and an index.
  const [list, index, ...pathInItem] = subFlow ? path.slice(2) : path;
  const field = pathInItem.filter((key) => !WRAPPER_KEYS.includes(key)).join('.');

  const node = list === 'nodes' ? flow.nodes[Number(index)] : undefined;
  if (node) return withPlace(findingFor(field), titleOf(node), { nodeId: node.id, ...subFlowPlace });

  const hook = list === 'mcpHooks' ? workflow.mcpHooks?.[Number(index)] : undefined;
  if (hook) return withPlace(findingFor(field), `Hook "${hook.name}"`, { hookId: hook.id });

  const input = list === 'inputs' ? workflow.inputs?.[Number(index)] : undefined;
  const fieldName = input ? `the ${field} of the input "${input.name}"` : path.join('.');
  return { ...findingFor(fieldName), ...subFlowPlace };
}

function problemsOf(workflow: Workflow, secrets: PlacedSecret[]): Problem[] {
  return secrets.map(({ path, ...secret }) =>
    problemAt(workflow, path, (field) => finding('SECRET_FOUND', { ...secret, path, field: excerpt(field, 200) })),
  );
}

/** Reports each mark that stands in for a secret which was kept out of the file. */
function withheldProblems(workflow: Workflow): Problem[] {
  const problems: Problem[] = [];
  forEachText(workflow, (text, { path }) => {
    if (!text.includes(WITHHELD_PREFIX)) return;
    const distinctMarks = new Set(text.match(WITHHELD_MARK));
    for (const mark of distinctMarks) {
      problems.push(problemAt(workflow, path, (field) => finding('SECRET_WITHHELD', { field, mark })));
    }
  });
  return problems;
}

/** The start by which a secret is still recognised after a message has cut it short. */
const START_LENGTH = 8;

/**
 * Cuts secrets down to a hint in the messages of `problems`, which quote the user's text and end up in logs. The
 * secrets are those that `secretProblems` are about.
 */
export function maskSecretsInMessages(problems: Problem[], secretProblems = problems): Problem[] {
  const values = secretsReportedBy(secretProblems);
  if (values.length === 0) return problems;
  // A message may change the white space in what it quotes, or cut it short. So a secret is also searched for by the
  // start of each of its long words.
  const longWords = values.flatMap((value) => value.split(/\s+/)).filter((word) => word.length > START_LENGTH);
  const wordStarts = longWords.map((word) => word.slice(0, START_LENGTH));
  // A match runs on to the next space or quote, so that it covers the rest of a secret that was cut short.
  const finder = finderOf([...values, ...wordStarts], (start) => `${escapeRegExp(start)}[^\\s"]*`);
  return problems.map((problem) => ({
    ...problem,
    message: finder.replaceIn(problem.message, hintOf),
    ...(problem.detail && { detail: finder.replaceIn(problem.detail, hintOf) }),
  }));
}

/** Puts a problem for each of the workflow's secrets before `otherProblems`, and hides the secrets in all messages. */
export function withSecretProblems(
  workflow: Workflow,
  passedToCalls: PlacedSecret[],
  otherProblems: Problem[],
): Problem[] {
  const own = secretsIn(workflow);
  const ownValues = new Set(own.map(({ value }) => value));
  const onlyPassed = passedToCalls.filter(({ value }) => !ownValues.has(value));
  const secretProblems = problemsOf(workflow, [...own, ...onlyPassed]);
  return maskSecretsInMessages([...secretProblems, ...withheldProblems(workflow), ...otherProblems]);
}

/** A binary file has no text. A file that could not be read has only the cause of that. */
type AttachedContent = { text?: string; bytes?: Uint8Array } | { cause: string };

/** One file may hold thousands of secrets, and the remedy is the same for all. */
const MAX_REPORTED_PER_FILE = 10;

function attachmentProblems(
  workflow: Workflow,
  name: string,
  file: AttachedContent,
  known: readonly string[],
): Problem[] {
  const isUnreadable = 'cause' in file;
  if (isUnreadable) return [];
  const { text = '', bytes } = file;
  const isBinary = bytes !== undefined && text === '';
  const found = isBinary ? findSecretsInBytes(bytes, known) : findSecrets(text, { known });
  const secrets = found.filter(({ value }) => !isMarkedNotSecret(workflow, value));
  const searched = isBinary && secrets.length > 0 ? new TextDecoder().decode(bytes) : text;
  return secrets.slice(0, MAX_REPORTED_PER_FILE).map(({ value, kind }) => {
    const textBefore = searched.slice(0, searched.indexOf(value));
    const line = textBefore.split('\n').length;
    return finding('SECRET_IN_ATTACHMENT', { value, kind, name, line });
  });
}

/** Reports what the validator cannot see: values that are `known` to be secret, and the secrets in attached files. */
export function projectSecretProblems(
  workflow: Workflow,
  filesByName: Record<string, AttachedContent>,
  known: readonly string[],
): Problem[] {
  const inFiles = Object.entries(filesByName).flatMap(([name, file]) =>
    attachmentProblems(workflow, name, file, known),
  );
  const inWorkflow = problemsOf(workflow, secretsMissedByValidator(workflow, known));
  return maskSecretsInMessages([...inWorkflow, ...inFiles]);
}

function allTextOf(workflow: Workflow): string {
  return textsVisitedBy((visit) => mapTexts(workflow, visit)).join('\n');
}

/** The secrets that are found only with the `known` values. The validator reports the others. */
function secretsMissedByValidator(workflow: Workflow, known: readonly string[]): PlacedSecret[] {
  // This quick test saves the two full searches below.
  const mayHoldKnownValue = known.length > 0 && spellingsIn(allTextOf(workflow), known).length > 0;
  if (!mayHoldKnownValue) return [];
  const keyOf = ({ value, path }: PlacedSecret): string => JSON.stringify([value, path]);
  const reported = new Set(secretsIn(workflow).map(keyOf));
  return secretsIn(workflow, known).filter((secret) => !reported.has(keyOf(secret)));
}

/** Throws if the workflow holds a secret. `refusal` is a sentence that says what was not done. */
export function assertNoSecrets(workflow: Workflow, known: readonly string[], refusal: string): void {
  const [first] = maskSecretsInMessages(problemsOf(workflow, secretsIn(workflow, known)));
  if (first) throw new UserError('failed', `${refusal} ${first.message}`);
}

/** Throws if the text of a scenario file holds a secret that its workflow does not mark as harmless. */
export function assertNoSecretsInScenarios(text: string, workflow: Workflow, refusal: string): void {
  const secret = findSecrets(text).find(({ value }) => !isMarkedNotSecret(workflow, value));
  if (secret) throw new UserError('failed', `${refusal} "${hintOf(secret.value)}" looks like ${secret.kind}.`);
}

interface ScenarioCheck {
  known?: readonly string[];
  isHarmless(value: string): boolean;
  /** A sentence that says what to do about a value that is no secret. */
  remedy: string;
}

/** Throws if the scenarios that are about to be saved hold a secret. */
export function assertScenariosCanBeSaved(scenarios: unknown, { known, isHarmless, remedy }: ScenarioCheck): void {
  const secret = findSecretsInJson(scenarios, known).find(({ value }) => !isHarmless(value));
  if (!secret) return;
  const [_scenarioIndex, ...pathInScenario] = secret.path;
  throw new UserError(
    'failed',
    `The scenario was not saved: "${hintOf(secret.value)}" in ${pathInScenario.join('.')} looks like ${secret.kind}, and scenarios go into git. Use a made-up value with "example" in it. ${remedy}`,
  );
}

/** The workflow with a mark in place of each secret. No value is stored, so whoever opens it is asked to fill that in. */
export function withBlankMarks(workflow: Workflow, known: readonly string[]): Workflow {
  const marks = new Map<string, string>();
  return replaceSecrets(workflow, secretsIn(workflow, known), (value) => {
    // `WITHHELD_MARK` recognises a mark only if it has 12 digits.
    const mark = marks.get(value) ?? WITHHELD_PREFIX + String(marks.size).padStart(12, '0');
    marks.set(value, mark);
    return mark;
  });
}

/** Returns a function that cuts each of the secrets down to a hint, also in a text that has only some of its lines. */
export function secretHider(secrets: { value: string }[]): (text: string) => string {
  const lines = secrets.flatMap(({ value }) => value.split(/\r?\n/)).filter((line) => line.trim() !== '');
  const finder = finderOf(lines);
  const hints = distinctHints(lines);
  return (text) => finder.replaceIn(text, (line) => hints.get(line) ?? hintOf(line));
}
