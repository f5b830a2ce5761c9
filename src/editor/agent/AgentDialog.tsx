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
  const workflowName = useDocument(({ workflow }) => workflow.name);
  const [setup, setSetup] = useState<Reply<'GET agent'>>();
  const [failure, setFailure] = useState<string>();
  useEffect(() => {
    localApp()
      .agent.readSetup()
      .then(setSetup, (error) => setFailure(messageOf(error)));
  }, []);

  function addServer(): void {
    localApp()
      .agent.add()
      .then(setSetup, (error) => setFailure(messageOf(error)));
  }

  const config = JSON.stringify({ mcpServers: { runsheet: setup?.entry } }, null, 2);
  const isAdded = setup?.definedIn !== undefined;
  const footer = (
    <>
      <Button icon={Copy} disabled={!setup} onClick={() => copyText(config)}>
        Copy for another client
      </Button>
      <Button
        variant="primary"
        icon={isAdded ? undefined : Plus}
        disabled={!setup}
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
      {setup && !isAdded && (
        <>
          <p>
            Runsheet is an MCP server too. Its tools edit and export workflows, and cannot trust a server or a hook.
          </p>
          <CodeBlock>{config}</CodeBlock>
          {setup.local && (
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
            The server is in <code>{setup.definedIn}</code>.
          </Callout>
          <p>Start Claude Code in this project, approve the server when it asks, and say:</p>
          <CodeBlock>{`In the ${workflowName} workflow, add a review step before the end.`}</CodeBlock>
        </>
      )}
      {failure && <Callout tone="danger">{failure}</Callout>}
    </Dialog>
  );
}
