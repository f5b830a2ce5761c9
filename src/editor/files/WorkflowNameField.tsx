import { type ReactNode, useEffect, useState } from 'react';
import { commandName } from '../../export/file-names.ts';
import type { WorkflowSummary } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit, useDocument } from '../store/document.ts';

export function WorkflowNameField(): ReactNode {
  const name = useDocument(({ workflow }) => workflow.name);
  const [others, setOthers] = useState<WorkflowSummary[]>([]);

  useEffect(() => {
    // An older workflow is outside the workflows folder, so its name does not count as taken.
    const isOtherInProject = ({ file, older }: WorkflowSummary): boolean =>
      !older && file !== useDocument.getState().path;
    // If the list cannot be loaded, saving still refuses a name that is taken.
    backend.workflows.list().then(
      (listed) => setOthers(listed.filter(isOtherInProject)),
      () => undefined,
    );
  }, []);

  /** Why the name cannot be used, if it cannot. Two names conflict if they give the same command name. */
  function refusal(wanted: string): string | undefined {
    if (!wanted) return 'A workflow needs a name.';
    const other = others.find((listed) => commandName(listed.name) === commandName(wanted));
    return other && `Another workflow is already called "${other.name}".`;
  }

  return (
    <NameField
      label="Name"
      hint="Also the command that starts it in Claude Code."
      value={name}
      refusal={refusal}
      onCommit={(wanted) => applyEdit((workflow) => ({ ...workflow, name: wanted }))}
    />
  );
}
