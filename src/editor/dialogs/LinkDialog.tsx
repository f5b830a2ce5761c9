import { Copy } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { linkHost, packWorkflow } from '../../storage/link.ts';
import type { Workflow } from '../../workflow/document.ts';
import { messageOf } from '../../workflow/errors.ts';
import { secretsReportedBy } from '../../workflow/secrets.ts';
import { backend } from '../backend/backend.ts';
import { useDocument } from '../store/document.ts';
import { useProblems } from '../store/problems.ts';
import { readCalled } from '../store/read-called.ts';
import { closeDialog } from '../store/view.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { Field, TextInput } from '../ui/Field.tsx';
import { preference, setPreference } from '../ui/preferences.ts';
import { copyText } from '../ui/transfer.ts';

const HOST_KEY = 'runsheet.linkHost';
/** Many chat programs truncate messages at about this length. */
const SAFE_CHARACTERS = 4000;

/** Packs the workflow and those that it calls for a link. It first asks the server, which knows the user's secrets. */
async function packChecked(workflow: Workflow): Promise<string> {
  // A called workflow that could not be read has no nodes, and is left out.
  const readable: [string, Workflow][] = [];
  for (const [name, called] of Object.entries(await readCalled(workflow, {}))) {
    if ('nodes' in called) readable.push([name, called]);
  }
  const problems = (await backend.local?.findSecrets({ workflow })) ?? [];
  const knownSecrets = secretsReportedBy(problems);
  return packWorkflow(workflow, knownSecrets, Object.fromEntries(readable));
}

/** Both fields are missing until the first packing has ended. */
interface Packed {
  /** The part of the link that holds the workflow. */
  fragment?: string;
  failure?: string;
}

function usePacked(workflow: Workflow): Packed {
  const [packed, setPacked] = useState<Packed>({});
  useEffect(() => {
    packChecked(workflow).then(
      (fragment) => setPacked({ fragment }),
      (error: unknown) => setPacked({ failure: messageOf(error) }),
    );
  }, [workflow]);
  return packed;
}

function lengthInWords(link: string): string {
  const length = `${link.length.toLocaleString('en')} characters`;
  return link.length > SAFE_CHARACTERS ? `${length}, which some chat programs truncate` : length;
}

export default function LinkDialog(): ReactNode {
  const workflow = useDocument((state) => state.workflow);
  const hasErrors = useProblems(({ all }) => all.some(({ severity }) => severity === 'error'));
  // The static build can open links itself, so its own address is the default. The local app has no default.
  const ownAddress = backend.browser ? location.origin + location.pathname : '';
  const [typedAddress, setTypedAddress] = useState(preference(HOST_KEY) ?? ownAddress);
  const { fragment, failure } = usePacked(workflow);
  const host = linkHost(typedAddress);
  const link = host && fragment ? host + fragment : undefined;

  /** Remembers the address, unless it is the default. The user may have copied the link from its field. */
  function close(): void {
    if (host) setPreference(HOST_KEY, host === ownAddress ? undefined : host);
    closeDialog();
  }

  async function copy(): Promise<void> {
    if (link && (await copyText(link))) close();
  }

  return (
    <Dialog
      title="Copy a link"
      description="The link holds the workflow as it is now, with any that it calls, so whoever has it can read every prompt and value. Nothing is uploaded."
      onClose={close}
      action={{ label: 'Copy', icon: Copy, disabled: !link, onClick: copy }}
    >
      <Field
        label="Opens at"
        hint="The address where you or your team host Runsheet’s dist/web folder."
        error={typedAddress.trim() && !host ? 'Give a web address, such as https://example.com/runsheet/.' : undefined}
      >
        <TextInput
          mono
          placeholder="https://example.com/runsheet/"
          value={typedAddress}
          onChange={({ target }) => setTypedAddress(target.value)}
          onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && copy()}
        />
      </Field>
      {failure && <Callout tone="danger">{failure}</Callout>}
      {link && (
        <Field
          label="Link"
          hint={`${lengthInWords(link)}. Attached files, scenarios, trust and chat history are not included.`}
        >
          <TextInput mono readOnly value={link} onFocus={({ target }) => target.select()} />
        </Field>
      )}
      {link && hasErrors && (
        <Callout tone="warning">The workflow has errors, so its readers will see those in place of its export.</Callout>
      )}
    </Dialog>
  );
}
