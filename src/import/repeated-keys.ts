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

  const tree = parseTree(text, [], { allowTrailingComma: true });
  const conflict = tree && findConflict(tree, optionalKeys);
  if (!conflict) return;
  const { key, earlier, later } = conflict;
  const places = `at ${placeOf(text, earlier.offset)} and at ${placeOf(text, later.offset)}`;
  throw refusal(`${quoted(key)} is set twice, ${places}. A git merge can cause this. Combine the two in the file.`);
}

/** Two different values that one object has for a key. */
interface KeyConflict {
  key: string;
  earlier: Node;
  later: Node;
}

/** Finds the first conflict over one of the `keys`, at any depth. */
function findConflict({ children = [] }: Node, keys: ReadonlySet<string>): KeyConflict | undefined {
  const earlierValues = new Map<string, Node>();
  for (const child of children) {
    const nested = findConflict(child, keys);
    if (nested) return nested;
    if (child.type !== 'property') continue;
    const [keyNode, later] = child.children ?? [];
    const key: string = keyNode?.value;
    if (!later || !keys.has(key)) continue;
    const earlier = earlierValues.get(key);
    if (earlier && !isSame(getNodeValue(earlier), getNodeValue(later))) return { key, earlier, later };
    earlierValues.set(key, later);
  }
  return undefined;
}
