import { Pencil, Play, WandSparkles } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { setStepAction } from '../../workflow/edits/mcp-actions.ts';
import { intentOf, MCP_MODES, type McpAction, type McpMode, MODE_TITLES } from '../../workflow/mcp/action.ts';
import { checkFields } from '../../workflow/mcp/arguments/fields.ts';
import { checkValues } from '../../workflow/mcp/arguments/problems.ts';
import { checkAction } from '../../workflow/mcp/check.ts';
import { switchMode } from '../../workflow/mcp/modes.ts';
import { unreviewedTexts } from '../../workflow/mcp/server-text.ts';
import { toolsOf } from '../../workflow/mcp/tools.ts';
import type { NodeOf } from '../../workflow/node.ts';
import { hasErrors } from '../../workflow/problem.ts';
import { backend } from '../backend/backend.ts';
import DriftNotice from '../servers/DriftNotice.tsx';
import { healthOf, liveDrift } from '../servers/health.ts';
import RebindDialog from '../servers/RebindDialog.tsx';
import { ServerRemedy } from '../servers/ServerRemedy.tsx';
import shared from '../servers/servers.module.css';
import { useServer, useServers } from '../servers/store.ts';
import { applyEdit } from '../store/document.ts';
import { dialogOnDemand } from '../store/on-demand.tsx';
import { openDialog, showPanel, useView } from '../store/view.ts';
import { Button } from '../ui/Button.tsx';
import { Badge, Callout, CodeBlock } from '../ui/Feedback.tsx';
import { Disclosure, Field, Select } from '../ui/Field.tsx';
import { counted } from '../ui/format.ts';
import { withFieldsAndSample } from './fields-and-sample.ts';
import { confirmModeChange } from './progress.ts';
import { AccessBadge } from './ToolSummary.tsx';
import type { FieldsAndSample } from './try/picks.ts';
import styles from './wizard.module.css';

const TryItDialog = dialogOnDemand(() => import('./try/TryItDialog.tsx'));

/** The MCP part of the inspector. `children` go below the call. */
export default function StepSummary({ node, children }: { node: NodeOf<'mcp'>; children: ReactNode }): ReactNode {
  const { id: nodeId, data: action, outputs } = node;
  const [dialog, setDialog] = useState<'try' | 'rebind'>();
  const server = useServer(action.serverId);
  const openWizard = (): void => openDialog({ name: 'mcpStep', nodeId });
  const close = (): void => setDialog(undefined);

  function save(next: McpAction): void {
    const drift = liveDrift(useServers.getState(), next);
    applyEdit((workflow) => setStepAction(workflow, { nodeId, flowId: useView.getState().flowId }, next, drift));
  }

  function saveFieldsAndSample(change: FieldsAndSample): void {
    applyEdit((workflow) => withFieldsAndSample(workflow, nodeId, change, useView.getState().flowId));
  }

  async function changeMode(mode: McpMode): Promise<void> {
    if (!(await confirmModeChange(action.mode, mode))) return;
    const next = switchMode(action, mode, new Date().toISOString());
    // If the new mode is incomplete, open the wizard, which applies it on Finish.
    const isIncomplete = hasErrors([...checkAction(next), ...checkValues(next, checkFields)]);
    if (isIncomplete) openDialog({ name: 'mcpStep', nodeId, mode });
    else save(next);
  }

  if (!action.serverId) return <SetUpPrompt onSetUp={openWizard} />;
  return (
    <div className={styles.summary}>
      <ModeField mode={action.mode} onChange={changeMode} />
      <ActionFacts action={action} />
      {children}
      <div className={shared.row}>
        <Button variant="primary" icon={Pencil} onClick={openWizard}>
          Edit
        </Button>
        {!backend.browser && (
          <Button icon={Play} disabled={server?.status !== 'available'} onClick={() => setDialog('try')}>
            Try it
          </Button>
        )}
      </div>
      {action.sample !== undefined && (
        <Sample sample={action.sample} onRemove={() => saveFieldsAndSample({ sample: undefined })} />
      )}
      <DriftNotice action={action} onUpdate={save} onChooseTool={openWizard} />
      <FlaggedTextsNotice action={action} />
      <ServerNotice name={action.serverId} onRebind={() => setDialog('rebind')} />
      {dialog === 'rebind' && <RebindDialog from={action.serverId} onClose={close} />}
      {dialog === 'try' && (
        <TryItDialog action={action} resultFields={{ outputs, onChange: saveFieldsAndSample }} onClose={close} />
      )}
    </div>
  );
}

function SetUpPrompt({ onSetUp }: { onSetUp(): void }): ReactNode {
  return (
    <div className={shared.stack}>
      <p className="note">Choose a server and a tool, and how much to leave to the agent.</p>
      <Button variant="primary" icon={WandSparkles} onClick={onSetUp}>
        Set up the step
      </Button>
    </div>
  );
}

function ModeField({ mode, onChange }: { mode: McpMode; onChange(mode: McpMode): void }): ReactNode {
  return (
    <Field label="Mode">
      <Select value={mode} onChange={({ target }) => onChange(target.value as McpMode)}>
        {MCP_MODES.map((one) => (
          <option key={one} value={one}>
            {MODE_TITLES[one]}
          </option>
        ))}
      </Select>
    </Field>
  );
}

function FlaggedTextsNotice({ action }: { action: McpAction }): ReactNode {
  const count = unreviewedTexts(action).length;
  if (count === 0) return null;
  return (
    <Callout tone="warning">
      The export leaves out {counted(count, 'flagged description')} from the server. Edit the step to review.
    </Callout>
  );
}

function Sample({ sample, onRemove }: { sample: unknown; onRemove(): void }): ReactNode {
  return (
    <Disclosure title="Sample for rehearsals">
      <CodeBlock>{JSON.stringify(sample, null, 2)}</CodeBlock>
      <div>
        <Button size="small" onClick={onRemove}>
          Remove the sample
        </Button>
      </div>
    </Disclosure>
  );
}

/** Says what to do if the step's server cannot be used, or does not exist. */
function ServerNotice({ name, onRebind }: { name: string; onRebind(): void }): ReactNode {
  const server = useServer(name);
  const areServersListed = useServers(({ servers }) => servers !== undefined);
  if (!server) return areServersListed && <MissingServer name={name} onRebind={onRebind} />;
  // Nothing has tried to connect to an idle server yet, so there is no fault to remedy.
  return server.status !== 'idle' && <ServerRemedy server={server} />;
}

function MissingServer({ name, onRebind }: { name: string; onRebind(): void }): ReactNode {
  return (
    <div className={shared.stack}>
      <Callout tone="warning">No server is called {name} here. The step is kept as it is.</Callout>
      <div className={shared.row}>
        <Button onClick={onRebind}>Rebind…</Button>
        <Button onClick={() => showPanel('servers')}>Open Servers</Button>
      </div>
    </div>
  );
}

function ActionFacts({ action }: { action: McpAction }): ReactNode {
  const health = useServers((state) => healthOf(state, action));
  const tools = toolsOf(action);
  // Unless the agent chooses, the list holds only the step's own tool, or nothing if none is set yet.
  const [ownTool] = tools;
  const intent = intentOf(action);
  return (
    <>
      <dl className={shared.facts}>
        <dt>Server</dt>
        <dd>
          <code>{action.serverId}</code>
        </dd>
        <dt>Tool</dt>
        <dd className={shared.row}>
          {action.mode === 'fullNaturalLanguage' ? (
            `The agent chooses from ${counted(tools.length, 'tool')}`
          ) : (
            <>
              <code>{action.toolName || 'None yet'}</code>
              {ownTool && <AccessBadge tool={ownTool} />}
            </>
          )}
        </dd>
        <dt>Status</dt>
        <dd>
          <Badge tone={health.tone}>{health.label}</Badge>
        </dd>
      </dl>
      {action.mode === 'detailed' && <CodeBlock>{JSON.stringify(action.parameterValues ?? {}, null, 2)}</CodeBlock>}
      {intent && <blockquote className={styles.quote}>{intent}</blockquote>}
    </>
  );
}
