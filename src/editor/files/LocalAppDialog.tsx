import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { CodeBlock } from '../ui/Feedback.tsx';
import { downloadAll } from './StorageNotice.tsx';

/** The one place where the static build says what it leaves out. */
export default function LocalAppDialog({ onClose }: { onClose(): void }): ReactNode {
  return (
    <Dialog
      title="Runsheet on your machine"
      description="This page keeps your workflows in this browser, and contacts nothing."
      onClose={onClose}
      footer={
        <>
          <Button icon={Download} onClick={downloadAll}>
            Download all
          </Button>
          <Button variant="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </>
      }
    >
      <p>
        You need the local app to run a workflow from the editor, to connect to MCP servers, and to try a call or a
        command. It also writes exports into your project, reads your own policies, shows changes in git, and lets an
        agent edit.
      </p>
      <p>Install it once, in a clone of Runsheet:</p>
      <CodeBlock>npm install && npm install --global .</CodeBlock>
      <p>Then unpack “Download all” in your project’s folder, and start it there:</p>
      <CodeBlock>runsheet</CodeBlock>
    </Dialog>
  );
}
