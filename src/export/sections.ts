import type { Workflow } from '../workflow/document.ts';
import { enabledHooks } from '../workflow/hooks.ts';
import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import {
  isSuccessEnd,
  type KnownNode,
  mapNodeText,
  onlyIfOf,
  resolvedCallOf,
  startsAgent,
  textsOf,
} from '../workflow/node.ts';
import { withPlainBraces } from '../workflow/variables.ts';
import { type Block, type Inline, ofStep, paragraph, text } from './markdown/tree.ts';
import { hasFailurePath, isNumbered, jumpsFrom, type Plan, type PlannedStep, stepName } from './plan.ts';
import { describeExit, exitBlocks, leadsStraightOn, readsInOrder, stopInstruction, waitBlocks } from './routing.ts';
import { slugOf } from './slug.ts';
import { ruleInlines } from './steps/decisions.ts';
import { renderStep } from './steps/index.ts';
import type { RenderContext, RenderedStep } from './steps/renderer.ts';
import { resultBlocks } from './steps/results.ts';
import { plainBracesNote } from './values.ts';
import { HEADINGS, LAYOUT, ONLY_IF, ROUTING, say, words } from './wording.ts';

/** A step, in the parts that a long workflow keeps apart: only `body` may leave the outline. */
export interface StepSection extends RenderedStep {
  node: KnownNode;
  heading: Block;
  before: Block[];
  after: Block[];
  /** Those of `before` that say which braces are text. */
  bracesNote: Block[];
  /** Those of `after` that say where to go. */
  exits: Block[];
}

export interface RenderedFlow {
  plan: Plan;
  sections: StepSection[];
}

/** What a step says besides its own work, for MCP hooks and step reports. */
export interface StepNotes {
  before(step: PlannedStep): Block[];
  after(step: PlannedStep): Block[];
  /** These blocks come after the branches, or after the "Next" line. */
  last?(step: PlannedStep): Block[];
  choice?(step: PlannedStep, port: string): Inline[];
}

export function renderFlow(context: RenderContext, notes?: StepNotes): RenderedFlow {
  const { plan } = context;
  const stepsAfterStart = plan.steps.slice(1);
  return { plan, sections: stepsAfterStart.map((step) => renderSection(step, context, notes)) };
}

/** Renders a step's heading, its own work, and the lines before and after that work. */
function renderSection(step: PlannedStep, context: RenderContext, notes?: StepNotes): StepSection {
  const { plan } = context;
  const { node } = step;
  const bracesNote = plainBracesNote(textsOf(node));
  // The step's texts normally show `{{literal:NAME}}` as `{{NAME}}`.
  const nodeAsShown = bracesNote.keepsLiteralPrefix ? node : mapNodeText(node, withPlainBraces);
  const rendered = renderStep(nodeAsShown, { ...context, step });
  const exits = exitBlocks(plan, step, rendered.choices, notes?.choice);
  return {
    ...rendered,
    exits,
    bracesNote: bracesNote.blocks,
    body: [...rendered.body, ...resultBlocks(node)],
    node,
    heading: { type: 'heading', depth: 3, content: headingOf(step), step: { nodeId: node.id, flowId: plan.flowId } },
    before: [
      ...waitBlocks(plan, step),
      ...bracesNote.blocks,
      ...onlyIfBlocks(nodeAsShown, context),
      ...(notes?.before(step) ?? []),
    ],
    after: [...(notes?.after(step) ?? []), ...exits, ...(notes?.last?.(step) ?? [])],
  };
}

function onlyIfBlocks(node: KnownNode, { plan, isTracked }: RenderContext): Block[] {
  const onlyIf = onlyIfOf(node);
  if (!onlyIf) return [];
  // If the step calls a workflow, skipping it also skips the called steps, up to the one at which they end.
  const callEnd = plan.steps.find((step) => resolvedCallOf(step.node)?.returns?.callId === node.id);
  const whatToSkip = callEnd ? words(ONLY_IF.wholeCall, stepName(plan, callEnd.number)) : ONLY_IF.step;
  const { rule, condition = '' } = onlyIf;
  if (!rule) return [paragraph(...say(ONLY_IF.condition, whatToSkip, text(condition)))];
  return [paragraph(...say(isTracked ? ONLY_IF.byRunsheet : ONLY_IF.rule, whatToSkip, ruleInlines(rule)))];
}

/** Everything refers to a step by its name. The title follows as a caption, unless it only repeats the name. */
function headingOf(step: PlannedStep): Inline[] {
  const name = isNumbered(step) ? words(HEADINGS.numberedStep, step.number) : step.word;
  const title = withPlainBraces(step.title);
  // Even a name alone is marked as coming from the step's title, because `pull` uses that mark to find the step's
  // section.
  if (title === step.word || slugOf(title) === step.word) return [text(name, ofStep('label'))];
  return say(HEADINGS.step, text(name), text(title, ofStep('label')));
}

/** Leaves out an end that closes the text and that nothing refers to, since the agent stops there anyway. */
export function withoutPlainEnd(workflow: Workflow, { plan, sections }: RenderedFlow): StepSection[] {
  const end = plan.steps.at(-1);
  if (!end || !isSuccessEnd(end.node)) return sections;
  const titleAddsToName = slugOf(end.title) !== end.word;
  const isOnlySection = sections.length <= 1;
  // A hook may name the end as its trigger.
  const mayTriggerHook = enabledHooks(workflow).length > 0;
  if (titleAddsToName || isOnlySection || mayTriggerHook) return sections;
  return isRoutedTo(end, plan, sections) ? sections : sections.slice(0, -1);
}

/** Whether the text of any step tells the agent to go to `target`. */
function isRoutedTo(target: PlannedStep, plan: Plan, sections: StepSection[]): boolean {
  const leadsToTarget = (step: PlannedStep): boolean => jumpsFrom(step).some(({ to }) => to === target.number);
  const sectionsWithExits = sections.filter(({ exits }) => exits.length > 0);
  const idsWithExits = new Set(sectionsWithExits.map(({ node }) => node.id));
  const [start] = plan.steps;
  // The start has no section. The text above the first step says where it leads.
  const saysWhereToGo = (step: PlannedStep): boolean => step === start || idsWithExits.has(step.node.id);
  return plan.steps.some((step) => leadsToTarget(step) && saysWhereToGo(step));
}

export const wholeSection = (section: StepSection): Block[] => [
  section.heading,
  ...section.before,
  ...section.body,
  ...section.after,
];

/** Where to go after a step that does not say so itself, when it succeeds and when it fails. */
function orderRules(plan: Plan): string[] {
  const stop = stopInstruction(plan.flowId);
  if (readsInOrder(plan)) return [words(LAYOUT.inOrder, stop)];
  const onFailure = plan.steps.some(hasFailurePath) ? LAYOUT.unroutedFailure : LAYOUT.anyFailure;
  return [LAYOUT.asRouted, words(onFailure, stop)];
}

/** How to read the steps, and where to begin. */
export function guideBlocks(plan: Plan): Block[] {
  const { steps } = plan;
  const [start] = steps;
  const rules = orderRules(plan);
  if (steps.some(({ node }) => startsAgent(node))) {
    rules.push('A sub-agent knows only what you tell it, and its step is done when it has returned.');
  }
  if (steps.some(({ waitsFor }) => waitsFor.length > 0)) {
    rules.push('A step that waits runs once, and does not wait for a path that never started or went elsewhere.');
  }
  if (steps.some(({ node }) => onlyIfOf(node))) rules.push(ONLY_IF.guide);
  const guide = paragraph(rules.join(' '));
  if (!start || leadsStraightOn(plan, start)) return [guide];
  return [guide, paragraph(words(ROUTING.start, describeExit(plan, start, OUTPUT_PORT)))];
}
