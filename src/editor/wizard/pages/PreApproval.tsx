import type { ReactNode } from 'react';
import type { McpAction } from '../../../workflow/mcp/action.ts';
import { isReadOnly, toolsOf } from '../../../workflow/mcp/tools.ts';
import { patched } from '../../../workflow/values.ts';
import { Checkbox, Disclosure } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';

/** A checkbox for each tool that may write. All start unchecked. */
export function PreApproval({ action, onChange }: { action: McpAction; onChange(action: McpAction): void }): ReactNode {
  const writingTools = toolsOf(action).filter((tool) => !isReadOnly(tool));
  const approved = action.preApprovedTools ?? [];
  if (writingTools.length === 0) return null;
  const agentChoosesTool = action.mode === 'fullNaturalLanguage';

  function approve(name: string, isApproved: boolean): void {
    const names = isApproved ? [...approved, name] : approved.filter((other) => other !== name);
    onChange(patched(action, { preApprovedTools: names.length > 0 ? names : undefined }));
  }

  const checkboxes = writingTools.map(({ name }) => (
    <Checkbox
      key={name}
      label={
        <>
          Pre-approve <code>{name}</code>
        </>
      }
      hint={!agentChoosesTool && 'This tool may write. Pre-approved, it runs without a permission prompt.'}
      checked={approved.includes(name)}
      onChange={({ target }) => approve(name, target.checked)}
    />
  ));
  if (!agentChoosesTool) return checkboxes;
  const count = writingTools.filter(({ name }) => approved.includes(name)).length;
  return (
    <Disclosure title={`${counted(writingTools.length, 'tool')} may write, ${count || 'none'} pre-approved`}>
      <p className="note">
        The agent is told to get the user’s confirmation before it uses one. Pre-approving only removes the permission
        prompt.
      </p>
      {checkboxes}
    </Disclosure>
  );
}
