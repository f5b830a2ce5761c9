// biome-ignore-all lint/suspicious/noTemplateCurlyInString: `${NAME}` is the syntax of .mcp.json
import { Plug, Plus } from 'lucide-react';
import { type ClipboardEvent, type FormEvent, type ReactNode, useId, useState } from 'react';
import type { Reply } from '../../server/contract.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout, CodeBlock, EmptyState } from '../ui/Feedback.tsx';
import { Field, FieldRow, Select, TextArea, TextInput } from '../ui/Field.tsx';
import { useDismissal } from '../ui/use-dismissal.ts';
import { type EntryForm, fromSnippet, toEntry, toForm } from './server-entry.ts';
import styles from './servers.module.css';
import { changeServers, useRequest } from './store.ts';

const LOCAL = {
  target: 'Command',
  example: 'npx -y @modelcontextprotocol/server-memory',
  pairs: 'Environment',
  pairExample: 'API_KEY=${API_KEY}',
};
const REMOTE = {
  target: 'URL',
  example: 'https://example.com/mcp',
  pairs: 'Headers',
  pairExample: 'Authorization: Bearer ${API_KEY}',
};

interface AddServerProps {
  initialName?: string;
  /** The entry of `initialName`, to change it instead. */
  editing?: Reply<'GET servers/entry'>;
  onAdded?(name: string): void;
  onClose(): void;
}

export function AddServerDialog({ initialName = '', editing, onAdded, onClose }: AddServerProps): ReactNode {
  const formId = useId();
  const [typedName, setName] = useState(initialName);
  const [start] = useState(() => toForm(editing?.entry ?? {}));
  const [form, setForm] = useState(start);
  const [wasTried, setTried] = useState(false);
  const { send, failure } = useRequest();
  const name = typedName.trim();
  const nameError =
    editing || /^[a-z\d][\w-]*$/i.test(name) ? undefined : 'Use letters and digits, with _ or - between them.';
  const { entry, errors } = toEntry(form);
  const words = form.type === 'stdio' ? LOCAL : REMOTE;
  const label = editing ? 'Save' : form.type === 'stdio' ? 'Add and start' : 'Add and connect';
  const dismiss = useDismissal(form.target !== start.target || form.pairs !== start.pairs, label, onClose);

  function submit(event: FormEvent): void {
    event.preventDefault();
    setTried(true);
    if (!entry || nameError) return;
    send(async () => {
      await changeServers((servers) =>
        editing
          ? servers.update({ name: initialName, entry, revision: editing.revision })
          : servers.add({ name, entry, trust: true }),
      );
      onAdded?.(name);
      onClose();
    });
  }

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
      description={
        editing
          ? 'This changes the project’s .mcp.json. A mark such as ••1•• stands for a hidden value: leave it to keep that value.'
          : 'It goes into this project’s .mcp.json, where Claude Code finds it too. Paste a README’s JSON into any field to fill in the form.'
      }
      onClose={dismiss}
      action={{
        label,
        type: 'submit',
        form: formId,
      }}
    >
      <form id={formId} className={styles.stack} onSubmit={submit} onPaste={paste}>
        <FieldRow>
          <Field label="Name" error={wasTried ? nameError : undefined}>
            <TextInput
              mono
              value={typedName}
              disabled={Boolean(editing)}
              placeholder="memory"
              onChange={({ target }) => setName(target.value)}
            />
          </Field>
          <Field label="Connection">
            <Select
              value={form.type}
              onChange={({ target }) => setForm({ ...form, type: target.value as EntryForm['type'] })}
            >
              <option value="stdio">Local program (stdio)</option>
              <option value="http">Streamable HTTP</option>
              <option value="sse">SSE</option>
            </Select>
          </Field>
        </FieldRow>
        <Field label={words.target} error={wasTried ? errors.target : undefined}>
          <TextInput
            mono
            value={form.target}
            placeholder={words.example}
            onChange={({ target }) => setForm({ ...form, target: target.value })}
          />
        </Field>
        <Field
          label={`${words.pairs} (optional)`}
          hint="One a line. This file is usually in git, so write a secret as ${NAME}: it is read from your environment."
          error={wasTried ? errors.pairs : undefined}
        >
          <TextArea
            mono
            value={form.pairs}
            placeholder={words.pairExample}
            onChange={({ target }) => setForm({ ...form, pairs: target.value })}
          />
        </Field>
        {entry && !nameError && <CodeBlock>{`"${name}": ${JSON.stringify(entry, null, 2)}`}</CodeBlock>}
        {failure && <Callout tone="danger">{failure}</Callout>}
      </form>
    </Dialog>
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
