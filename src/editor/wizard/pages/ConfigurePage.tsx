import type { ReactNode } from 'react';
import type { McpAction } from '../../../workflow/mcp/action.ts';
import { readOnlyFirst, toolsOf } from '../../../workflow/mcp/tools.ts';
import { backend } from '../../backend/backend.ts';
import DriftNotice from '../../servers/DriftNotice.tsx';
import { ServerRemedy } from '../../servers/ServerRemedy.tsx';
import { useServer } from '../../servers/store.ts';
import type { VariableOption } from '../../store/variables.ts';
import { counted } from '../../ui/format.ts';
import { JsonView, SchemaForm } from '../form/SchemaForm.tsx';
import type { Form } from '../form/use-form.ts';
import { ParameterList, ToolSummary } from '../ToolSummary.tsx';
import { Aside } from './Aside.tsx';
import { IntentField } from './IntentField.tsx';
import { PreApproval } from './PreApproval.tsx';
import styles from './pages.module.css';
import { ServerTextReview } from './ServerTextReview.tsx';

interface ConfigurePageProps {
  action: McpAction;
  form: Form;
  notice: ReactNode;
  isHook: boolean;
  variables(): VariableOption[];
  onChange(action: McpAction): void;
  onChooseTool(): void;
}

export function ConfigurePage({
  action,
  form,
  notice,
  isHook,
  variables,
  onChange,
  onChooseTool,
}: ConfigurePageProps): ReactNode {
  return (
    <div className={styles.split}>
      {/* The wizard looks inside `data-fields` for the control that gets the focus. */}
      <div className={styles.main} data-fields>
        {notice}
        <DriftNotice action={action} onUpdate={onChange} onChooseTool={onChooseTool} />
        {action.mode === 'detailed' ? (
          <SchemaForm form={form} />
        ) : (
          <IntentField action={action} variables={variables} onChange={onChange} />
        )}
        <ServerTextReview action={action} onChange={onChange} />
        {isHook && action.mode === 'detailed' ? (
          <p className="note">
            Runsheet makes this call itself, with no permission prompt
            {backend.browser ? ', once you trust it on your machine.' : '. Pressing Finish allows that.'}
          </p>
        ) : (
          <PreApproval action={action} onChange={onChange} />
        )}
      </div>
      <Reference action={action} form={form} />
    </div>
  );
}

/** What the user needs to see while filling in the page: the tools, and their parameters or the arguments as JSON. */
function Reference({ action, form }: { action: McpAction; form: Form }): ReactNode {
  const server = useServer(action.serverId);
  const tools = readOnlyFirst(toolsOf(action));
  return (
    <Aside label="Reference">
      {server && <ServerRemedy server={server} />}
      {action.mode === 'fullNaturalLanguage' && (
        <div>
          <h3>The agent chooses from {counted(tools.length, 'tool')}</h3>
          <p className="note">Finish stores this list, with each tool’s schema.</p>
        </div>
      )}
      {tools.map((tool) => (
        <ToolSummary key={tool.name} tool={tool} />
      ))}
      {action.mode === 'naturalLanguageParam' && (
        <>
          <h3>The agent fills in</h3>
          <ParameterList parameters={action.parameters ?? []} />
        </>
      )}
      {action.mode === 'detailed' && (
        <>
          <h3>As JSON</h3>
          <JsonView form={form} />
          <p className="note">
            Edit either side. Type <code>{'{{'}</code> in any field for an input or an earlier step’s result.
          </p>
        </>
      )}
    </Aside>
  );
}
