import type { DataOf, KindName } from '../../../workflow/kinds/index.ts';
import type { NodeOf } from '../../../workflow/node.ts';

/** Typing in the same fields without a pause makes one undo step. A click is always an undo step of its own. */
export type EditedBy = 'typing' | 'click';

/** Edits in quick succession with the same key make one undo step. */
export const typingMergeKey = (nodeId: string, fields: string[]): string => `${nodeId} ${fields.join(',')}`;

export interface FormProps<Name extends KindName> {
  node: NodeOf<Name>;
  /** `by` is `typing` by default. */
  set(patch: Partial<DataOf<Name>>, by?: EditedBy): void;
}
