import fc from 'fast-check';
import { decision, workflowOf } from './workflows.ts';

/** A chain in which some steps also branch to any other, earlier ones included. */
export const tangle = fc.array(fc.option(fc.nat(), { freq: 2 }), { minLength: 2, maxLength: 14 }).map((jumps) => {
  const name = (index) => (index < jumps.length ? `s${index}` : 'end');
  const wires = jumps.map((jump, index) => {
    if (jump === null) return `${name(index)}>${name(index + 1)}`;
    const target = (index + 1 + (jump % jumps.length)) % (jumps.length + 1);
    return `${name(index)}.yes>${name(index + 1)} ${name(index)}.no>${name(target)}`;
  });
  const decisions = jumps.flatMap((jump, index) => (jump === null ? [] : decision(name(index))));
  return workflowOf(`start>s0 ${wires.join(' ')}`, decisions);
});
