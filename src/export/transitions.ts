import { OUTPUT_PORT } from '../workflow/kinds/kind.ts';
import { type Block, type Inline, list, paragraph } from './markdown/tree.ts';
import type { Jump, PlannedStep } from './plan.ts';
import type { Choice } from './steps/renderer.ts';

const nameOf = (number: number): string => (number === 0 ? 'the start' : `step ${number}`);

function jumpInWords({ to, loops, maxIterations }: Jump): string {
  const target = loops ? `back to ${nameOf(to)}` : nameOf(to);
  if (maxIterations === undefined) return target;
  const times = maxIterations === 1 ? 'once' : `${maxIterations} times`;
  return `${target} (at most ${times}; after that, stop and tell the user)`;
}

export function exitInWords(step: PlannedStep, port: string): string {
  const jumps = step.exits.get(port)?.map(jumpInWords);
  if (!jumps) return 'stop, this path ends here';
  return jumps.length === 1 ? jumps.join('') : `${jumps.join(' and ')}, in parallel`;
}

/** Where to go from a step: its one way on, or each choice with its target. */
export function exitBlocks(step: PlannedStep, choices: Choice[] | undefined): Block[] {
  if (step.node.type === 'end') return [];
  if (!choices) return [paragraph(`Next: ${exitInWords(step, OUTPUT_PORT)}.`)];
  const item = (choice: Choice): Inline[] => [
    ...choice.when,
    ` → ${'port' in choice ? exitInWords(step, choice.port) : choice.instead}`,
  ];
  return list(choices.map(item));
}

export function waitBlocks({ waitsFor }: PlannedStep): Block[] {
  if (waitsFor.length === 0) return [];
  const paths = waitsFor.map((path) => (path.length > 1 ? 'either ' : '') + path.map(nameOf).join(' or '));
  return [paragraph(`First wait for ${paths.join(' and for ')}.`)];
}
