import { DEFAULT_MAX_ITEMS } from '../../workflow/kinds/for-each.ts';
import { DONE_PORT, EACH_PORT } from '../../workflow/kinds/kind.ts';
import { wholeVariable } from '../../workflow/variables.ts';
import { authorPrompt, code, paragraph } from '../markdown/tree.ts';
import type { Renderer } from './renderer.ts';

export const forEach: Renderer<'forEach'> = ({ data }, { plan, step }) => {
  const { items, parallel, maxItems = DEFAULT_MAX_ITEMS } = data;
  const variable = wholeVariable(items.trim());
  const isBounded = plan.steps.some(
    ({ node, exits }) => step.body?.has(node.id) && [...exits.values()].flat().some((jump) => jump.maxIterations),
  );
  const rules = [
    `Leave none out, not even a repeated one. With more than ${maxItems}, this step fails.`,
    ...(isBounded ? ['Limits on loops count anew for each item.'] : []),
  ].join(' ');
  return {
    body: variable
      ? [paragraph('The items are those of ', code(variable.raw), `. ${rules}`)]
      : [paragraph('List these items, once, before the first round:'), ...authorPrompt(items), paragraph(rules)],
    choices: [
      { when: [parallel ? 'For all items at once, one sub-agent each' : 'For each item, in turn'], port: EACH_PORT },
      { when: [parallel ? 'When all have returned, or there are none' : 'When no item is left'], port: DONE_PORT },
    ],
  };
};
