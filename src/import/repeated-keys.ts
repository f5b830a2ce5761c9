import { getNodeValue, type Node, parseTree } from 'jsonc-parser';
import { WorkflowSchema } from '../workflow/document.ts';
import { NodeSchema } from '../workflow/node.ts';
import { isSame } from '../workflow/three-way.ts';
import { placeOf, refusal } from './refusal.ts';
import { quoted } from './report.ts';

function optionalKeysOf({ properties, required = [] }: { properties: object; required?: readonly string[] }): string[] {
  return Object.keys(properties).filter((key) => !required.includes(key));
}

/**
 * Throws if an object sets an optional field of a workflow or a step twice, with different values. When two branches
 * add the same field, git can keep both copies without a conflict. Reading only the later one would drop the other
 * branch's work. Two branches cannot both add a required field, since it was already there.
 */
export function refuseFieldsAddedTwice(text: string): void {
  const optionalKeys = new Set([WorkflowSchema, NodeSchema].flatMap(optionalKeysOf));
  // Losing one of two positions only moves a card, so a repeated position is allowed.
  optionalKeys.delete('position');

  function check({ children = [] }: Node): void {
    const earlierValues = new Map<string, Node>();
    for (const child of children) {
      check(child);
      if (child.type !== 'property') continue;
      const [key, value] = child.children ?? [];
      if (!key || !value || !optionalKeys.has(key.value)) continue;
      const earlier = earlierValues.get(key.value);
      earlierValues.set(key.value, value);
      if (!earlier || isSame(getNodeValue(earlier), getNodeValue(value))) continue;
      const places = `at ${placeOf(text, earlier.offset)} and at ${placeOf(text, value.offset)}`;
      throw refusal(
        `${quoted(key.value)} is set twice, ${places}. A git merge can cause this. Combine the two in the file.`,
      );
    }
  }

  const tree = parseTree(text, [], { allowTrailingComma: true });
  if (tree) check(tree);
}
