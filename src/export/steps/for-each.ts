import { DEFAULT_MAX_ITEMS } from '../../workflow/kinds/for-each.ts';
import { DONE_PORT, EACH_PORT } from '../../workflow/kinds/kind.ts';
import { wholeVariable } from '../../workflow/variables.ts';
import { authorPrompt, code, ofStep, paragraph } from '../markdown/tree.ts';
import { LOOP, say, words } from '../wording.ts';
import type { Renderer } from './renderer.ts';

export const forEach: Renderer<'forEach'> = ({ data }, { step }) => {
  const { items, parallel, maxItems = DEFAULT_MAX_ITEMS } = data;
  const variable = wholeVariable(items.trim());
  const rules = [words(LOOP.limit, maxItems), ...(step.hasLoopLimitInBody ? [LOOP.limitsPerItem] : [])].join(' ');
  return {
    body: variable
      ? [paragraph(...say(LOOP.variable, code(variable.raw)), rules)]
      : [paragraph(LOOP.described), ...authorPrompt(items, ofStep('items')), paragraph(rules)],
    choices: [
      { when: [parallel ? LOOP.eachAtOnce : LOOP.each], port: EACH_PORT },
      { when: [parallel ? LOOP.doneAtOnce : LOOP.done], port: DONE_PORT },
    ],
  };
};
