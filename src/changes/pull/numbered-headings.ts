// Exports before format 1.5.0 head each step with its number and title, and their records do not say where texts are.
import { escapeInline } from '../../export/markdown/escape.ts';
import type { TextSpan } from '../../export/markdown/print.ts';
import { planFlow } from '../../export/plan.ts';
import type { Workflow } from '../../workflow/document.ts';
import { allFlows } from '../../workflow/flows.ts';
import { withPlainBraces } from '../../workflow/variables.ts';
import { blocksOf } from './blocks.ts';
import type { TextWithSpans } from './locate.ts';

export const hasNumberedHeadings = (text: string): boolean =>
  blocksOf(text.split('\n')).some((block) => block.type === 'heading' && /^### \d+\\?\. /.test(block.text));

/** Gives the current export headings such as `### 2. Build`, so that its steps can be found in an older file. */
export function withNumberedHeadings(workflow: Workflow, nextExport: TextWithSpans): TextWithSpans {
  const plans = allFlows(workflow).map(({ flow, flowId }) => planFlow(flow, flowId));
  const steps = new Map(plans.flatMap(({ flowId, steps }) => steps.map((step) => [`${flowId} ${step.node.id}`, step])));
  const lines = nextExport.text.split('\n');
  const spans: TextSpan[] = [];
  for (const span of nextExport.texts) {
    const isTitle = span.field.at(-1) === 'label';
    const step = isTitle ? steps.get(`${span.flowId} ${span.nodeId}`) : undefined;
    if (!step) {
      spans.push(span);
      continue;
    }
    const beforeTitle = `### ${step.number}. `;
    const charactersAfterTitle = 0;
    lines[span.line] = beforeTitle + escapeInline(withPlainBraces(step.title));
    spans.push({ ...span, margins: [beforeTitle.length, charactersAfterTitle] });
  }
  return { text: lines.join('\n'), texts: spans };
}
