import { ClipboardPaste } from 'lucide-react';
import { type ReactNode, useId, useState } from 'react';
import type { ToolSnapshot } from '../../../workflow/mcp/action.ts';
import { readPastedTools } from '../../../workflow/mcp/pasted-tools.ts';
import { storedTools } from '../../../workflow/mcp/uses.ts';
import { setPastedTools, useServers } from '../../servers/store.ts';
import { useRequest } from '../../servers/use-request.ts';
import { currentWorkflow } from '../../store/document.ts';
import { Button } from '../../ui/Button.tsx';
import { classes } from '../../ui/classes.ts';
import { Dialog } from '../../ui/Dialog.tsx';
import { Callout, EmptyState } from '../../ui/Feedback.tsx';
import { Field, TextArea, TextInput } from '../../ui/Field.tsx';
import { counted } from '../../ui/format.ts';
import { toastError } from '../../ui/notices.ts';
import { useConfirmedClose } from '../../ui/use-confirmed-close.ts';
import { ToolSummary } from '../ToolSummary.tsx';
import { Aside } from './Aside.tsx';
import styles from './pages.module.css';
import { ServerOption } from './ServerOption.tsx';

/** Replaces `ServerPage` in the static build. Tools come from the workflow's steps or from a pasted list. */
export function PastedServerPage({ name, onChoose }: { name: string; onChoose(name: string): void }): ReactNode {
  const id = useId();
  const pasted = useServers((state) => state.toolLists);
  const [isPasting, setPasting] = useState(false);
  const stored = storedTools(currentWorkflow());
  const names = [...new Set([...stored.keys(), ...pasted.keys(), name])].filter(Boolean);
  const toolsOn = (server: string): ToolSnapshot[] => pasted.get(server)?.tools ?? stored.get(server) ?? [];
  function noteOn(server: string): string {
    const origin = pasted.has(server) ? 'Pasted' : 'Stored in this workflow';
    return `${origin} · ${counted(toolsOn(server).length, 'tool')}`;
  }
  const pasteButton = (
    <Button icon={ClipboardPaste} variant={names.length > 0 ? 'ghost' : 'primary'} onClick={() => setPasting(true)}>
      Paste a tool list
    </Button>
  );
  return (
    <>
      <div className={styles.lead}>
        <h3>Which server?</h3>
        {names.length > 0 && pasteButton}
      </div>
      {names.length === 0 ? (
        <EmptyState icon={ClipboardPaste} title="No tools yet" action={pasteButton}>
          This page contacts no server. Paste a server’s list of tools, and you get a form for each.
        </EmptyState>
      ) : (
        <div className={classes(styles.split, styles.wideAside)}>
          <div className={styles.main}>
            <div className={styles.options} role="radiogroup" aria-label="Server">
              {names.map((one) => (
                <ServerOption
                  key={one}
                  group={id}
                  name={one}
                  note={noteOn(one)}
                  isChosen={one === name}
                  onChoose={onChoose}
                />
              ))}
            </div>
          </div>
          <Aside label="About the server">
            <ServerPreview name={name} tools={toolsOn(name)} />
          </Aside>
        </div>
      )}
      {isPasting && <PasteDialog onPasted={onChoose} onClose={() => setPasting(false)} />}
    </>
  );
}

function ServerPreview({ name, tools }: { name: string; tools: ToolSnapshot[] }): ReactNode {
  const pastedList = useServers((state) => state.toolLists.get(name));
  const skipped = pastedList?.skipped.join(' ');
  return (
    <>
      {skipped && <Callout tone="warning">{skipped}</Callout>}
      {!name && <p className="note">Choose a server to see its tools.</p>}
      {tools.map((tool) => (
        <ToolSummary key={tool.name} tool={tool} />
      ))}
      {pastedList && (
        <div>
          <Button size="small" onClick={() => setPastedTools(name, undefined).catch(toastError)}>
            Forget this list
          </Button>
        </div>
      )}
    </>
  );
}

function PasteDialog({ onPasted, onClose }: { onPasted(name: string): void; onClose(): void }): ReactNode {
  const [typedName, setName] = useState('');
  const [text, setText] = useState('');
  const { send, failure } = useRequest();
  const name = typedName.trim();
  const submitLabel = 'Use these tools';
  const dismiss = useConfirmedClose(Boolean(name || text.trim()), submitLabel, onClose);

  async function storeTools(): Promise<void> {
    const { tools, skipped, outputs } = readPastedTools(text);
    await setPastedTools(name, { tools, skipped, outputs: Object.fromEntries(outputs) });
    onPasted(name);
    onClose();
  }

  return (
    <Dialog
      title="Paste a tool list"
      description="The list stays in this browser. Each step stores the tool that it uses."
      onClose={dismiss}
      action={{ label: submitLabel, disabled: !name || !text.trim(), onClick: () => send(storeTools) }}
    >
      <Field label="Server name" hint="Exactly as in your agent’s MCP config, since the export calls it by this name.">
        <TextInput mono placeholder="memory" value={typedName} onChange={({ target }) => setName(target.value)} />
      </Field>
      <Field
        label="Its reply to tools/list"
        hint={
          <>
            The MCP Inspector shows it, and so does <code>runsheet tools NAME --json</code>.
          </>
        }
        error={failure}
      >
        <TextArea
          mono
          className={styles.reply}
          placeholder={'{ "tools": [{ "name": "…", "inputSchema": { … } }] }'}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </Field>
    </Dialog>
  );
}
