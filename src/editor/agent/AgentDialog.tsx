import { Copy, Plus } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import type { Reply } from '../../server/contract.ts';
import { messageOf } from '../../workflow/errors.ts';
import { localApp } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';
import { closeDialog } from '../store/view.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout, CodeBlock } from '../ui/Feedback.tsx';
import { copyText } from '../ui/transfer.ts';

export default function AgentDialog(): ReactNode {
  const name = useDocument(({ workflow }) => workflow.name);
  const [setUp, setSetUp] = useState<Reply<'GET agent'>>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    localApp()
      .agent.setUp()
      .then(setSetUp, (error) => setFailure(messageOf(error)));
  }, []);

  function addServer(): void {
    localApp()
      .agent.add()
      .then(setSetUp, (error) => setFailure(messageOf(error)));
  }

  const config = JSON.stringify({ mcpServers: { runsheet: setUp?.entry } }, null, 2);
  const isAdded = setUp?.definedIn !== undefined;
  const footer = (
    <>
      <Button icon={Copy} disabled={!setUp} onClick={() => copyText(config)}>
        Copy for another client
      </Button>
      <Button
        variant="primary"
        icon={isAdded ? undefined : Plus}
        disabled={!setUp}
        onClick={isAdded ? closeDialog : addServer}
      >
        {isAdded ? 'Done' : 'Add to .mcp.json'}
      </Button>
    </>
  );
  return (
    <Dialog
      title="Edit with an agent"
      description="Ask Claude Code for a change, and watch it appear here. Each change is one undo step."
      onClose={closeDialog}
      footer={footer}
    >
      {setUp && !isAdded && (
        <>
          <p>
            Runsheet is an MCP server too. Its tools edit and export workflows, and cannot trust a server or a hook.
          </p>
          <CodeBlock>{config}</CodeBlock>
          {setUp.local && (
            <Callout tone="warning">
              This path exists only on your machine. For an entry that you can commit, install Runsheet globally or in
              the project first.
            </Callout>
          )}
        </>
      )}
      {isAdded && (
        <>
          <Callout tone="success">
            The server is in <code>{setUp.definedIn}</code>.
          </Callout>
          <p>Start Claude Code in this project, approve the server when it asks, and say:</p>
          <CodeBlock>{`In the ${name} workflow, add a review step before the end.`}</CodeBlock>
        </>
      )}
      {failure && <Callout tone="danger">{failure}</Callout>}
    </Dialog>
  );
}
