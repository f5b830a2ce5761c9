import type { FlowId, Workflow } from '../../../workflow/document.ts';
import { type TextField, textFieldsOf } from '../../../workflow/edits/text.ts';
import type { Choice, Port } from '../../../workflow/kinds/kind.ts';
import { casesOf, choicesOf, type WorkflowNode } from '../../../workflow/node.ts';
import { ruleInWords } from '../../../workflow/rules.ts';
import { camelCaseInWords, capitalized } from '../../../workflow/values.ts';

const isBranchLabel = (path: string[]): boolean => path[0] === 'branches' && path[2] === 'label';

/** The branch or option that a text belongs to. Such a path has the index second, as in `branches.0.condition`. */
const choiceAt = (node: WorkflowNode, path: string[]): Choice | undefined => choicesOf(node)[Number(path[1])];

/** Whether the path leads to the condition of the "otherwise" branch, which is the one branch that is not a case. */
function isOtherwiseCondition(node: WorkflowNode, path: string[]): boolean {
  if (path.at(-1) !== 'condition') return false;
  const branch = choiceAt(node, path);
  return branch !== undefined && !casesOf(node).includes(branch);
}

/**
 * The text fields that the outline shows. It leaves out the title, rules and branch labels, which it shows elsewhere.
 * It also leaves out the empty condition of an "otherwise" branch, unless the user is editing that field (`editedPath`).
 */
export function proseOf(node: WorkflowNode, editedPath?: string): TextField[] {
  return textFieldsOf(node).filter(({ path, text }) => {
    const isShownElsewhere = path.join() === 'label' || path.includes('rule') || isBranchLabel(path);
    if (isShownElsewhere) return false;
    if (path.join() === editedPath) return true;
    const isEmptyOtherwise = text === '' && isOtherwiseCondition(node, path);
    return !isEmptyOtherwise;
  });
}

export const subFlowName = ({ subAgentFlows }: Workflow, flowId: FlowId): string | undefined =>
  subAgentFlows?.find(({ id }) => id === flowId)?.name;

/** The inspector's label for each text, by its path in the step's data, or by its kind and path where kinds differ. */
const LABELS = new Map([
  ['label', 'Title'],
  ['agentDefinition', 'System prompt'],
  ['evaluationTarget', 'What to look at'],
  ['executionPrompt', 'Instructions'],
  ['fullNaturalLanguageConfig.taskDescription', 'Describe the task'],
  ['naturalLanguageParamConfig.description', 'Describe the arguments'],
  ['questionText', 'Question'],
  ['workDescription', 'Work to do'],
  ['note text', 'Note'],
  ['shell description', 'Text for the agent'],
  ['subAgent prompt', 'Task'],
]);

/** `timeoutSeconds` gives "Timeout seconds". */
export const wordsOfKey = (key: string): string => capitalized(camelCaseInWords(key));

/** The label that the inspector gives a text field. A field that is not in `LABELS` is named after its key. */
export function labelOf(node: WorkflowNode, { path }: TextField): string {
  const dottedPath = path.join('.');
  const listed = LABELS.get(`${node.type} ${dottedPath}`) ?? LABELS.get(dottedPath);
  if (listed) return listed;
  // In this mode the agent writes a Codex step's prompt, and the step's text only guides it.
  const isGuidance = 'promptMode' in node.data && node.data.promptMode === 'ai-generated';
  if (isGuidance) return 'Guidance for the prompt';
  // A parameter, an environment variable or an input is labelled with the name that it has in the workflow.
  const isNamedByAuthor = path[0] === 'parameterValues' || path[0] === 'env' || path[0] === 'inputs';
  if (isNamedByAuthor) return path.slice(1).join('.');
  const lastKey = path.at(-1) ?? '';
  const label = path.includes('rule') ? 'Rule' : wordsOfKey(lastKey);
  const choice = choiceAt(node, path);
  return choice ? `${choice.label}: ${label}` : label;
}

export const joinWords = (...words: (string | undefined)[]): string => words.filter(Boolean).join(' ');

/** The port's label, and its rule if it is a branch with one. */
export function portInWords(node: WorkflowNode, port: Port): string {
  const rule = casesOf(node).find(({ id }) => id === port.id)?.rule;
  return joinWords(port.label, rule && `(${ruleInWords(rule)})`);
}
