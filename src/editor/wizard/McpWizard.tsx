import { ArrowLeft, Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useMemo, useState } from 'react';
import { intentOf, type McpAction, type McpMode } from '../../workflow/mcp/action.ts';
import { withLiveSnapshot } from '../../workflow/mcp/drift.ts';
import { inputSchemaOf } from '../../workflow/mcp/tools.ts';
import { useConnection, useServers } from '../servers/store.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { confirm } from '../ui/notices.ts';
import type { VariableOption } from '../ui/VariableInput.tsx';
import { useForm } from './form/use-form.ts';
import { ConfigurePage } from './pages/ConfigurePage.tsx';
import { ModePage } from './pages/ModePage.tsx';
import { ServerPage } from './pages/ServerPage.tsx';
import { ToolPage } from './pages/ToolPage.tsx';
import { confirmModeChange, firstPage, obstaclesOf, pagesOf } from './progress.ts';
import { Stepper } from './Stepper.tsx';
import TryItDialog from './try/TryItDialog.tsx';
import { useDraft } from './use-draft.ts';
import styles from './wizard.module.css';

interface McpWizardProps {
  title: string;
  /** Read once, when the wizard opens. */
  value: McpAction;
  variables(): VariableOption[];
  /** The caller closes the wizard, here and in `onCancel`. */
  onFinish(action: McpAction): void;
  onCancel(): void;
}

const NO_VALUES = {};

const hasOwnText = (action: McpAction): boolean =>
  Boolean(intentOf(action)) || Object.keys(action.parameterValues ?? {}).length > 0;

/** Focus starts where the page's work is, and never on a button such as Trust, which a second Enter would press. */
function focusPage(page: HTMLElement | null): void {
  const first = [
    '[type=search]',
    '[data-fields] :is(textarea, select:not([data-shape]))',
    ':checked[type=radio]',
    '[type=radio]',
  ]
    .map((selector) => page?.querySelector<HTMLElement>(selector))
    .find(Boolean);
  (first ?? page)?.focus({ preventScroll: true });
}

/** Sets up the MCP action of a step or a hook. Nothing leaves it before Finish. */
export function McpWizard({ title, value, variables: listVariables, onFinish, onCancel }: McpWizardProps): ReactNode {
  const [saved] = useState(value);
  const [variables] = useState(() => {
    const options = listVariables();
    return () => options;
  });
  const draft = useDraft(saved);
  const state = useServers();
  const [page, setPage] = useState(() => firstPage(saved, state));
  const [isTrying, setTrying] = useState(false);
  useConnection(page === 'Server' ? undefined : draft.action.serverId);

  const liveTools = state.toolLists.get(draft.action.serverId)?.tools;
  const action = useMemo(() => withLiveSnapshot(draft.action, liveTools), [draft.action, liveTools]);
  const { inputSchema, parameters } = action;
  const form = useForm({
    root: useMemo(() => inputSchemaOf({ inputSchema, parameters }), [inputSchema, parameters]),
    values: action.parameterValues ?? NO_VALUES,
    onChange: (parameterValues) => draft.change({ ...action, parameterValues }),
    variables,
  });
  const pages = pagesOf(action);
  const position = pages.indexOf(page);
  const obstacles = obstaclesOf(action, saved, state, form.obstacle);
  const blocked = pages.find((one) => obstacles[one]);
  const obstacle = blocked && pages.indexOf(blocked) <= position ? obstacles[blocked] : undefined;
  const [previous, next] = [pages[position - 1], pages[position + 1]];

  function advance(): void {
    if (obstacle) return;
    if (next) setPage(next);
    else onFinish(action);
  }

  async function chooseMode(mode: McpMode): Promise<void> {
    // A mode that is only being passed over holds nothing to warn about.
    const holdsWork = action.mode === saved.mode || hasOwnText(action);
    if (saved.serverId && holdsWork && !(await confirmModeChange(action.mode, mode))) return;
    draft.chooseMode(mode);
  }

  async function dismiss(): Promise<void> {
    const hasWork = draft.action !== saved && (page === 'Configure' || hasOwnText(action));
    const question = { title: 'Discard your changes?', message: 'They are kept only when you press Finish.' };
    if (!hasWork || (await confirm({ ...question, confirmLabel: 'Discard', danger: true }))) onCancel();
  }

  function onKeyDown({ key, target, currentTarget, ctrlKey, metaKey, nativeEvent }: KeyboardEvent): void {
    // Keys also bubble here from dialogs that a page has opened.
    if (key !== 'Enter' || nativeEvent.isComposing || !currentTarget.contains(target as Node)) return;
    if (!ctrlKey && !metaKey && !(target as Element).matches('[type=radio]')) return;
    nativeEvent.preventDefault();
    advance();
  }

  return (
    <Dialog
      title={title}
      size="large"
      onClose={dismiss}
      footer={
        <>
          <Button variant="ghost" onClick={onCancel}>
            Cancel
          </Button>
          <p className={styles.obstacle}>{obstacle}</p>
          {page === 'Configure' && (
            <Button icon={Play} disabled={!liveTools} onClick={() => setTrying(true)}>
              Try it
            </Button>
          )}
          <Button icon={ArrowLeft} disabled={!previous} onClick={() => previous && setPage(previous)}>
            Back
          </Button>
          <Button variant="primary" className={styles.advance} disabled={Boolean(obstacle)} onClick={advance}>
            {next ? 'Next' : 'Finish'}
          </Button>
        </>
      }
    >
      <Stepper action={action} page={page} furthest={blocked ?? 'Configure'} onOpen={setPage} />
      <section key={page} ref={focusPage} className={styles.page} aria-label={page} tabIndex={-1} onKeyDown={onKeyDown}>
        {page === 'Mode' && <ModePage mode={action.mode} onChoose={chooseMode} />}
        {page === 'Server' && (
          <ServerPage name={action.serverId} savedName={saved.serverId} onChoose={draft.chooseServer} />
        )}
        {page === 'Tool' && (
          <ToolPage action={action} onChoose={draft.chooseTool} onDone={() => setPage('Configure')} />
        )}
        {page === 'Configure' && (
          <ConfigurePage
            action={action}
            form={form}
            variables={variables}
            onChange={draft.change}
            onChooseTool={() => setPage('Tool')}
          />
        )}
      </section>
      {isTrying && <TryItDialog action={action} onClose={() => setTrying(false)} />}
    </Dialog>
  );
}
