import { ArrowLeft, Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useCallback, useMemo, useState } from 'react';
import type { McpAction, McpMode, ServerTool } from '../../workflow/mcp/action.ts';
import { withLiveSnapshot } from '../../workflow/mcp/drift.ts';
import { inputSchemaOf } from '../../workflow/mcp/tools.ts';
import { backend } from '../backend/backend.ts';
import { DroppedValues } from '../servers/DroppedValues.tsx';
import { useConnection, useServers } from '../servers/store.ts';
import type { VariableOption } from '../store/variables.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { Callout } from '../ui/Feedback.tsx';
import { useConfirmedClose } from '../ui/use-confirmed-close.ts';
import { type Form, useForm } from './form/use-form.ts';
import { ChoicePage } from './pages/ChoicePage.tsx';
import { ConfigurePage } from './pages/ConfigurePage.tsx';
import { firstPage, type Navigation, navigationFrom, obstaclesOf, type Page, pagesOf } from './progress.ts';
import { Stepper } from './Stepper.tsx';
import type { StepResultFields } from './try/PickFields.tsx';
import TryItDialog, { type TryContext } from './try/TryItDialog.tsx';
import { type ActionDraft, useDraft } from './use-draft.ts';
import styles from './wizard.module.css';

interface McpWizardProps {
  title: string;
  /** Read once, when the wizard opens. */
  value: McpAction;
  /** The mode to start in, if not that of `value`. */
  mode?: McpMode;
  /** The server and tool that a new action starts with. */
  preset?: ServerTool;
  /** Given for a step's action. */
  resultFields?: StepResultFields;
  /** Given for a hook's action. */
  hook?: TryContext;
  variables(): VariableOption[];
  /** The caller closes the wizard, here and in `onCancel`. */
  onFinish(action: McpAction): void;
  onCancel(): void;
}

const NO_VALUES = {};

/** What gets the focus on a page, in order of preference. */
const FOCUS_TARGETS = [
  '[type=search]',
  '[data-fields] :is(textarea, select:not([data-shape]))',
  ':checked[type=radio]',
  '[type=radio]',
];

/** Focuses the page's main input. Never focuses a button such as Trust, which a second Enter would press. */
function focusPage(page: HTMLElement | null): void {
  const first = FOCUS_TARGETS.map((selector) => page?.querySelector<HTMLElement>(selector)).find(Boolean);
  (first ?? page)?.focus({ preventScroll: true });
}

/** Enter advances from a radio button, and with Ctrl or Cmd from anywhere on the page. */
function isAdvanceKey({ key, target, currentTarget, ctrlKey, metaKey, nativeEvent }: KeyboardEvent): boolean {
  if (key !== 'Enter' || nativeEvent.isComposing) return false;
  // Keys also bubble here from dialogs that a page has opened.
  if (!currentTarget.contains(target as Node)) return false;
  return ctrlKey || metaKey || (target as Element).matches('[type=radio]');
}

/** Calls `list` once, when the wizard opens, and returns a function that gives that result. */
function useListedOnce(list: () => VariableOption[]): () => VariableOption[] {
  const [options] = useState(list);
  return useCallback(() => options, [options]);
}

function useArgumentsForm(
  action: McpAction,
  variables: () => VariableOption[],
  onChange: (action: McpAction) => void,
): Form {
  const { inputSchema, parameters } = action;
  const root = useMemo(() => inputSchemaOf({ inputSchema, parameters }), [inputSchema, parameters]);
  return useForm({
    root,
    values: action.parameterValues ?? NO_VALUES,
    onChange: (parameterValues) => onChange({ ...action, parameterValues }),
    variables,
  });
}

/** Notes whether the user has picked result fields or a sample in "Try it", and passes each change on. */
function useTrackedResultFields(resultFields: StepResultFields | undefined): {
  trackedResultFields?: StepResultFields;
  hasPicked: boolean;
} {
  const [hasPicked, setPicked] = useState(false);
  const trackedResultFields: StepResultFields | undefined = resultFields && {
    outputs: resultFields.outputs,
    onChange(change) {
      setPicked(true);
      resultFields.onChange(change);
    },
  };
  return { trackedResultFields, hasPicked };
}

interface FooterProps {
  navigation: Navigation;
  /** More buttons, which go before Back. */
  children: ReactNode;
  onOpen(page: Page): void;
  onAdvance(): void;
  onCancel(): void;
}

function Footer({ navigation, children, onOpen, onAdvance, onCancel }: FooterProps): ReactNode {
  const { previous, next, obstacle } = navigation;
  return (
    <>
      <Button variant="ghost" onClick={onCancel}>
        Cancel
      </Button>
      <p className={styles.obstacle}>{obstacle}</p>
      {children}
      <Button icon={ArrowLeft} disabled={!previous} onClick={() => previous && onOpen(previous)}>
        Back
      </Button>
      <Button variant="primary" className={styles.advance} disabled={Boolean(obstacle)} onClick={onAdvance}>
        {next ? 'Next' : 'Finish'}
      </Button>
    </>
  );
}

interface PageSectionProps {
  page: Page;
  isHidden?: boolean;
  onAdvance(): void;
  children: ReactNode;
}

/** The frame of a page. It takes the focus when it is shown, and handles the keys that advance. */
function PageSection({ page, isHidden, onAdvance, children }: PageSectionProps): ReactNode {
  function onKeyDown(event: KeyboardEvent): void {
    if (!isAdvanceKey(event)) return;
    event.nativeEvent.preventDefault();
    onAdvance();
  }

  return (
    <section
      className={styles.page}
      aria-label={page}
      tabIndex={-1}
      hidden={isHidden}
      ref={isHidden ? undefined : focusPage}
      onKeyDown={onKeyDown}
    >
      {children}
    </section>
  );
}

interface Edits {
  saved: McpAction;
  draft: ActionDraft;
  form: Form;
  page: Page;
  hasPicked: boolean;
}

/** Whether closing the wizard would lose enough work to ask first. */
function hasWorkToLose({ saved, draft, form, page, hasPicked }: Edits): boolean {
  const isNew = !saved.serverId;
  const hasOnlyMadeChoices = page !== 'Configure' && !draft.hasTyped;
  if (isNew && hasOnlyMadeChoices) return false;
  // A blocked form may hold typed text that is not in the draft yet, so it counts as an edit.
  // Picking result fields or a sample in "Try it" counts too, although the draft does not hold them.
  return hasPicked || form.isBlocked || draft.isChanged();
}

/** Sets up the MCP action of a step or a hook. Nothing is applied before Finish. */
export function McpWizard(props: McpWizardProps): ReactNode {
  const { title, value, mode, preset, resultFields, hook, onFinish, onCancel } = props;
  const [saved] = useState(value);
  const variables = useListedOnce(props.variables);
  const draft = useDraft(saved, mode, preset);
  const servers = useServers();
  // A preset gives the server and the tool, but the user still has to choose the mode.
  const [page, setPage] = useState(() => (preset ? 'Mode' : firstPage(draft.action, servers)));
  const { trackedResultFields, hasPicked } = useTrackedResultFields(resultFields);
  const [isTrying, setTrying] = useState(false);
  // The Server page shows the status of every server. Naming no server connects to all of them.
  useConnection(page === 'Server' ? undefined : draft.action.serverId);

  const liveTools = servers.toolLists.get(draft.action.serverId)?.tools;
  // What is shown and saved has the tool's description and schema as the server gives them now.
  const action = useMemo(() => withLiveSnapshot(draft.action, liveTools), [draft.action, liveTools]);
  const form = useArgumentsForm(action, variables, draft.change);
  const obstacles = obstaclesOf(action, saved, servers, form.obstacle);
  const navigation = navigationFrom(page, pagesOf(action), obstacles, Boolean(preset));
  const isConfiguring = page === 'Configure';
  const hasChanges = hasWorkToLose({ saved, draft, form, page, hasPicked });
  const dismiss = useConfirmedClose(hasChanges, 'Finish', onCancel);

  function advance(): void {
    if (navigation.obstacle) return;
    if (navigation.next) setPage(navigation.next);
    else onFinish(action);
  }

  const droppedNotice = draft.droppedArguments.length > 0 && (
    <Callout tone="warning">
      <DroppedValues heading={`Not carried over to ${action.toolName}`} dropped={draft.droppedArguments} />
    </Callout>
  );

  return (
    <Dialog
      title={title}
      size="large"
      onClose={dismiss}
      footer={
        <Footer navigation={navigation} onOpen={setPage} onAdvance={advance} onCancel={dismiss}>
          {isConfiguring && !backend.browser && (
            <Button icon={Play} disabled={!liveTools || form.isBlocked} onClick={() => setTrying(true)}>
              Try it
            </Button>
          )}
        </Footer>
      }
    >
      <Stepper action={action} page={page} furthest={navigation.furthest} onOpen={setPage} />
      {!isConfiguring && (
        <PageSection key={page} page={page} onAdvance={advance}>
          <ChoicePage page={page} action={action} saved={saved} draft={draft} notice={droppedNotice} onOpen={setPage} />
        </PageSection>
      )}
      {/* Invalid text exists only in its field, so this page stays mounted while another is shown. */}
      {(isConfiguring || form.isBlocked) && (
        <PageSection key={action.mode} page="Configure" isHidden={!isConfiguring} onAdvance={advance}>
          <ConfigurePage
            action={action}
            form={form}
            notice={droppedNotice}
            isHook={hook !== undefined}
            variables={variables}
            onChange={draft.change}
            onChooseTool={() => setPage('Tool')}
          />
        </PageSection>
      )}
      {isTrying && (
        <TryItDialog action={action} hook={hook} resultFields={trackedResultFields} onClose={() => setTrying(false)} />
      )}
    </Dialog>
  );
}
