// Format 1.5.0 gives a meaning to names that an older file was free to use for something else.
import { type Fields, recordsOf, reserveNames, type SetAside } from './migration-parts.ts';

/** The new fields of a step's `data`, by kind. */
const NEW_DATA_FIELDS = new Map<unknown, string[]>([
  ['shell', ['recheck']],
  ['end', ['outcome', 'message']],
]);

export function to150(document: Fields, setAside: SetAside): void {
  for (const flow of [document, ...recordsOf(document.subAgentFlows)]) {
    for (const node of recordsOf(flow.nodes)) {
      reserveNames(node.data, NEW_DATA_FIELDS.get(node.type) ?? [], setAside);
    }
  }
}
