import type { DataOf, KindName } from '../../../workflow/kinds/index.ts';
import type { NodeOf } from '../../../workflow/node.ts';

export interface FormProps<Name extends KindName> {
  node: NodeOf<Name>;
  /** Changes to the same fields in quick succession are one undo step, unless `typed` is false. */
  set(patch: Partial<DataOf<Name>>, typed?: boolean): void;
}
