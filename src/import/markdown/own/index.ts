// Reads an export of ours back, by the phrases in `export/wording.ts`.
import type { Liveness } from '../../../export/markdown/tree.ts';
import { splitRules } from '../../../export/permissions.ts';
import { TARGETS } from '../../../export/targets.ts';
import { AGENT, FRAME, HEADINGS, HOOK, MCP } from '../../../export/wording.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { allFlows } from '../../../workflow/flows.ts';
import { isTracked } from '../../../workflow/hooks.ts';
import { nameClaimer, toName } from '../../../workflow/names.ts';
import { asksUser, canFail, choicesOf, commandOf, isGroup, loopOf, titleOf } from '../../../workflow/node.ts';
import { excerpt, groupBy } from '../../../workflow/values.ts';
import { type Fields, type Log, quoted } from '../../report.ts';
import type { Reader, Skill } from '../skill.ts';
import { readExport, titled } from './document.ts';
import { idOfStep, numberedHeading } from './flow.ts';
import { applyPlan, findPlan, readWrittenHooks } from './hooks.ts';
import { Line } from './line.ts';
import type { Passage } from './passage.ts';
import { removeDerivedSettings } from './settings.ts';

/** Only a target that Claude Code does not preprocess says these. */
const FOR_ANY_AGENT = [AGENT.orYourself, AGENT.follow, MCP.onServer].map((phrase) => phrase.split('{', 1).join(''));

function livenessOf({ folder, frontmatter, blocks, text }: Skill): Liveness | undefined {
  const isForClaude =
    Object.keys(frontmatter).length > 0 &&
    !folder.includes(TARGETS['agent-skill'].folder) &&
    (folder.includes('.claude') || !FOR_ANY_AGENT.some((phrase) => text.includes(phrase)));
  const isSubstituted = blocks.some(
    (block) => block.type === 'code' && block.lang === 'text' && /(?<!\\)\$(?:\d|\{CLAUDE_)/.test(block.value),
  );
  return isForClaude ? (isSubstituted ? 'all' : 'arguments') : undefined;
}

/** The chart alone has the label of a plain "otherwise", and shows a failure port that has no wire. */
function applyChart(chart: string, { nodes, connections }: Workflow): void {
  const edges = groupBy(chart.matchAll(/^s(\d+) -->\|"(.*)"\|/gm), ([, number = '']) => idOfStep(number));
  const wired = new Set(connections.map(({ from, fromPort }) => `${from} ${fromPort}`));
  for (const node of nodes) {
    const label = edges.get(node.id)?.at(-1)?.[2];
    const last = choicesOf(node).at(-1);
    if (label === undefined) continue;
    if (!last) node.onFailure ||= (canFail(node) && !commandOf(node) && !loopOf(node)) || undefined;
    else if (asksUser(node) || !wired.has(`${node.id} ${last.id}`)) continue;
    else if (/^(?:otherwise|default|else)$/i.test(label)) last.label = label;
    else if (label === `Choice ${choicesOf(node).length}` && last.label === 'Otherwise') last.label = '';
  }
}

function takeFiles(passage: Passage | undefined, workflow: Workflow): void {
  const attachments = workflow.attachments ?? [];
  const claim = nameClaimer(attachments.map(({ name }) => name));
  const known = new Set(attachments.map(({ path }) => path));
  for (const text of passage?.takeRest() ?? []) {
    const path = new Line(text).takeWhole(FRAME.file)?.[0]?.code;
    if (path !== undefined && !known.has(path)) attachments.push({ name: claim(toName(path, 'file')), path });
  }
}

/** What somebody added by hand, and no step can hold, goes into the instructions. */
function keepStrays(passages: Passage[], workflow: Workflow, log: Log): void {
  const ours = new Set(Object.values(HEADINGS));
  for (const passage of passages) {
    const { depth, heading } = passage;
    const rest = passage.takeRest();
    const step = numberedHeading(passage);
    const isOurs = depth <= 1 || step || ours.has(heading) || /^(?:H\d+\. |Sub-flow `)/.test(heading);
    if (isOurs && rest.length === 0) continue;
    const lead = step ? [`In the step "${step.title}":`] : isOurs ? [] : [`${'#'.repeat(depth)} ${heading}`];
    workflow.instructions = [workflow.instructions ?? [], lead, rest].flat().join('\n\n');
    log.note(
      'SECTION_PLACED',
      `${quoted(excerpt(rest[0] ?? heading, 60))} was added by hand, and is now in the instructions.`,
    );
  }
}

function withoutLayout(workflow: Workflow): Fields {
  for (const { flow } of allFlows(workflow)) {
    const claim = nameClaimer(flow.nodes.map(({ name }) => name));
    for (const node of flow.nodes.filter(isGroup)) node.name = claim(toName(titleOf(node), 'group'));
    Object.assign(flow, { named: undefined, nodes: flow.nodes.map(({ position, ...node }) => node) });
  }
  const isEmpty = (value: unknown): boolean => /^(?:\[\]|\{\})$/.test(JSON.stringify(value) ?? '');
  const fields = Object.entries(workflow).filter(([key, value]) => key === 'connections' || !isEmpty(value));
  return JSON.parse(JSON.stringify(Object.fromEntries(fields)));
}

export const fromOwnExport: Reader = (skill, log) => {
  const live = livenessOf(skill);
  const { document: workflow, main = [], passages = [] } = readExport(skill, log, live) ?? {};
  if (!workflow) return undefined;
  log.note(
    'MARKDOWN_CONVERTED',
    'This is an export of Runsheet. If you still have its workflow, open that, or pull hand edits into it.',
  );
  applyChart(titled(passages, HEADINGS.overview)?.takeFence('mermaid') ?? '', workflow);
  takeFiles(titled(passages, HEADINGS.files), workflow);
  titled(main, HEADINGS.hooks)?.skip(HOOK.lead);

  const reports = titled(main, HEADINGS.reports)?.takeRest();
  const plan = reports && findPlan(skill, workflow);
  const options = workflow.slashCommandOptions ?? {};
  if (plan) applyPlan(plan, workflow, skill, splitRules(options.allowedTools));
  else workflow.mcpHooks = readWrittenHooks(main, workflow);
  if (reports && !isTracked(workflow)) workflow.tracking = true;
  if (reports && !plan) {
    log.note(
      'FILE_MISSING',
      "This skill is tracked, and its plan was not found or no longer fits its steps. Its MCP hooks and its commands' folders, variables and limits are only there, so set them again.",
    );
  }
  if (live === 'all') options.keepSubstitutions = true;
  removeDerivedSettings(workflow, Boolean(reports));
  keepStrays(passages, workflow, log);
  log.note(
    'NOT_IN_MARKDOWN',
    "An export does not hold positions, notes, phases, groups that no hook names, what is disabled or never reached, the settings of an MCP step's other modes, or all of a tool's schema. A step whose name it does not use is named after its title.",
  );
  return withoutLayout(workflow);
};
