// biome-ignore-all lint/suspicious/noTemplateCurlyInString: `${NAME}` is the syntax of .mcp.json

import { Plug, Plus } from 'lucide-react';
import { type ClipboardEvent, type FormEvent, type ReactNode, useId, useState } from 'react';
import { moveSecretsToVariables } from '../../secrets/server-entry.ts';
import type { Reply, ServerEntry } from '../../server/contract.ts';
import { isSame } from '../../workflow/three-way.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout, CodeBlock, EmptyState } from '../ui/Feedback.tsx';
import { Checkbox, Field, FieldRow, Select, TextArea, TextInput } from '../ui/Field.tsx';
import { toast } from '../ui/notices.ts';
import { useConfirmedClose } from '../ui/use-confirmed-close.ts';
import { type EntryErrors, type EntryForm, fromSnippet, toEntry, toForm } from './server-entry.ts';
import styles from './servers.module.css';
import { changeServers } from './store.ts';
import { useRequest } from './use-request.ts';

const LOCAL = {
  target: 'Command',
  example: 'npx -y @modelcontextprotocol/server-memory',
  pairs: 'Environment',
  pairExample: 'API_KEY=${API_KEY}',
  add: 'Add and start',
};
const REMOTE = {
  target: 'URL',
  example: 'https://example.com/mcp',
  pairs: 'Headers',
  pairExample: 'Authorization: Bearer ${API_KEY}',
  add: 'Add and connect',
};

const labelsOf = ({ type }: EntryForm): typeof LOCAL => (type === 'stdio' ? LOCAL : REMOTE);

interface AddServerProps {
  initialName?: string;
  /** If this is set, the dialog changes this entry of the server `initialName`, and adds none. */
  editing?: Reply<'GET servers/entry'>;
  onAdded?(name: string): void;
  onClose(): void;
}

const ADD_DESCRIPTION =
  'It goes into this project’s .mcp.json, where Claude Code finds it too. Paste a README’s JSON into any field to fill in the form.';
const EDIT_DESCRIPTION =
  'This changes the project’s .mcp.json. A mark such as ••1•• stands for a hidden value: leave it to keep that value.';

function nameErrorOf(name: string): string | undefined {
  return /^[a-z\d][\w-]*$/i.test(name) ? undefined : 'Use letters and digits, with _ or - between them.';
}

interface EntryPreview {
  previewEntry?: ServerEntry;
  /** The variables that would replace what looks like a secret. */
  secretVariables: string[];
}

/** This is only shown. The dialog sends the entry as typed, and Runsheet's server then moves the secrets itself. */
function previewOf(name: string, entry: ServerEntry | undefined, asTyped: boolean): EntryPreview {
  if (!entry) return { secretVariables: [] };
  const withoutSecrets = moveSecretsToVariables(name, entry);
  return { previewEntry: asTyped ? entry : withoutSecrets.entry, secretVariables: Object.keys(withoutSecrets.values) };
}

export function AddServerDialog({ initialName = '', editing, onAdded, onClose }: AddServerProps): ReactNode {
  const formId = useId();
  const [typedName, setName] = useState(initialName);
  const [initialForm] = useState(() => toForm(editing?.entry ?? {}));
  const [form, setForm] = useState(initialForm);
  const [wasSubmitted, setSubmitted] = useState(false);
  // The user may say that what looks like a secret is none. The entry is then written as it was typed.
  const [asTyped, setAsTyped] = useState(false);
  const { send, failure } = useRequest();
  const name = typedName.trim();
  const nameError = editing ? undefined : nameErrorOf(name);
  const { entry, errors } = toEntry(form);
  const { previewEntry, secretVariables } = previewOf(name, entry, asTyped);
  const submitLabel = editing ? 'Save' : labelsOf(form).add;
  const shownErrors: EntryErrors & { name?: string } = wasSubmitted ? { ...errors, name: nameError } : {};
  const hasChanges = typedName !== initialName || !isSame(form, initialForm);
  const dismiss = useConfirmedClose(hasChanges, submitLabel, onClose);

  async function save(entry: ServerEntry): Promise<void> {
    const { variables } = await changeServers((servers) => {
      if (editing) return servers.update({ name: initialName, entry, asTyped, revision: editing.revision });
      return servers.add({ name, entry, asTyped, trust: true });
    });
    if (variables.length > 0) {
      toast(`Set ${variables.join(' and ')} in your environment, so that your agent can use ${name} too`);
    }
    onAdded?.(name);
    onClose();
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    setSubmitted(true);
    if (entry && !nameError) send(() => save(entry));
  }

  /** If the pasted text is a server's JSON, fills in the whole form from it. A name that is already typed stays. */
  function paste(event: ClipboardEvent): void {
    const snippet = fromSnippet(event.clipboardData.getData('text/plain'));
    if (!snippet) return;
    event.preventDefault();
    setName(name || snippet.name);
    setForm(snippet.form);
  }

  return (
    <Dialog
      title={editing ? `Edit ${name}` : 'Add a server'}
      description={editing ? EDIT_DESCRIPTION : ADD_DESCRIPTION}
      onClose={dismiss}
      action={{ label: submitLabel, type: 'submit', form: formId }}
    >
      <form id={formId} className={styles.stack} onSubmit={submit} onPaste={paste}>
        <FieldRow>
          <Field label="Name" error={shownErrors.name}>
            <TextInput
              mono
              value={typedName}
              disabled={Boolean(editing)}
              placeholder="memory"
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
          <ConnectionField form={form} onChange={setForm} />
        </FieldRow>
        <TargetFields form={form} errors={shownErrors} onChange={setForm} />
        {secretVariables.length > 0 && (
          <SecretNotice variables={secretVariables} asTyped={asTyped} onChange={setAsTyped} />
        )}
        {form.type === 'stdio' && <FolderField form={form} onChange={setForm} />}
        {previewEntry && !nameError && <CodeBlock>{`"${name}": ${JSON.stringify(previewEntry, null, 2)}`}</CodeBlock>}
        {failure && <Callout tone="danger">{failure}</Callout>}
      </form>
    </Dialog>
  );
}

interface EntryFieldProps {
  form: EntryForm;
  onChange(form: EntryForm): void;
}

function ConnectionField({ form, onChange }: EntryFieldProps): ReactNode {
  return (
    <Field label="Connection">
      <Select
        value={form.type}
        onChange={({ target }) => onChange({ ...form, type: target.value as EntryForm['type'] })}
      >
        <option value="stdio">Local program (stdio)</option>
        <option value="http">Streamable HTTP</option>
        <option value="sse">SSE</option>
      </Select>
    </Field>
  );
}

/** The command and its environment, or the URL and its headers. */
function TargetFields({ form, errors, onChange }: EntryFieldProps & { errors: EntryErrors }): ReactNode {
  const labels = labelsOf(form);
  return (
    <>
      <Field label={labels.target} error={errors.target}>
        <TextInput
          mono
          value={form.target}
          placeholder={labels.example}
          onChange={({ target }) => onChange({ ...form, target: target.value })}
        />
      </Field>
      <Field
        label={`${labels.pairs} (optional)`}
        hint="One per line. ${NAME} is read from your environment."
        error={errors.pairs}
      >
        <TextArea
          mono
          value={form.pairs}
          placeholder={labels.pairExample}
          onChange={({ target }) => onChange({ ...form, pairs: target.value })}
        />
      </Field>
    </>
  );
}

function FolderField({ form, onChange }: EntryFieldProps): ReactNode {
  return (
    <Field label="Folder (optional)" hint="Claude Code ignores this, and starts it in the project’s folder.">
      <TextInput
        mono
        value={form.cwd ?? ''}
        placeholder="The project’s folder"
        onChange={({ target }) => onChange({ ...form, cwd: target.value || undefined })}
      />
    </Field>
  );
}

interface SecretNoticeProps {
  /** The environment variables that take the place of the secrets. */
  variables: string[];
  /** The user has said that the values are not secret. */
  asTyped: boolean;
  onChange(asTyped: boolean): void;
}

function SecretNotice({ variables, asTyped, onChange }: SecretNoticeProps): ReactNode {
  return (
    <Callout tone="warning">
      <div className={styles.stack}>
        <p>
          This holds a secret, and <code>.mcp.json</code> is usually in git. The file gets{' '}
          <code>{variables.map((variable) => `\${${variable}}`).join(', ')}</code> in its place. Runsheet keeps the
          value on this computer. Your agent reads it from your environment, so set it there too.
        </p>
        <Checkbox
          label="It is not a secret: write it as it is"
          checked={asTyped}
          onChange={({ target }) => onChange(target.checked)}
        />
      </div>
    </Callout>
  );
}

export function NoServers({ onAdd }: { onAdd(): void }): ReactNode {
  return (
    <EmptyState
      icon={Plug}
      title="No MCP servers yet"
      action={
        <Button variant="primary" icon={Plus} onClick={onAdd}>
          Add a server
        </Button>
      }
    >
      A server gives the agent tools, such as a browser or a database. Add one to this project’s <code>.mcp.json</code>{' '}
      here. Those that you set up in Claude Code, Claude Desktop, VS Code, Copilot, Cursor, Codex or Gemini appear by
      themselves.
    </EmptyState>
  );
}
