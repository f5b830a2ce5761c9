import { Ellipsis, FileWarning } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { commandName } from '../../export/file-names.ts';
import type { WorkflowSummary } from '../../server/contract.ts';
import { groupBy } from '../../workflow/values.ts';
import { FileMenuItems } from '../files/FileMenuItems.tsx';
import { PageLink } from '../files/PageLink.tsx';
import { IconButton } from '../ui/Button.tsx';
import { Badge } from '../ui/Feedback.tsx';
import { TextInput } from '../ui/Field.tsx';
import { counted, timeAgo } from '../ui/format.ts';
import { keepFocusNear } from '../ui/keep-focus.ts';
import { Menu } from '../ui/Menu.tsx';
import home from './Home.module.css';
import { Thumbnail } from './Thumbnail.tsx';
import styles from './Workflows.module.css';

const MIN_WORKFLOWS_FOR_SEARCH = 7;

function searchTextOf({ name, file, outline }: WorkflowSummary): string {
  const fileName = file.slice(file.lastIndexOf('/') + 1);
  return [name, fileName, outline?.description].join('\n').toLowerCase();
}

export function Workflows({ workflows }: { workflows: WorkflowSummary[] }): ReactNode {
  const [query, setQuery] = useState('');
  const wanted = query.trim().toLowerCase();
  const shown = workflows.filter((workflow) => searchTextOf(workflow).includes(wanted));
  // Git or a file manager can still give two workflows one name.
  const byCommand = groupBy(
    workflows.filter(({ older }) => !older),
    ({ name }) => commandName(name),
  );
  const sharesName = ({ name }: WorkflowSummary): boolean => byCommand.get(commandName(name))?.length !== 1;
  const own = shown.filter(({ older }) => !older);
  const older = shown.filter(({ older }) => older);
  return (
    <>
      <section className={home.section} aria-labelledby="own-workflows">
        <header>
          <h2 id="own-workflows">Your workflows</h2>
          {(workflows.length >= MIN_WORKFLOWS_FOR_SEARCH || query) && (
            <TextInput
              type="search"
              className={styles.search}
              aria-label="Search workflows"
              placeholder="Search"
              value={query}
              onChange={(event) => setQuery(event.target.value)}
            />
          )}
        </header>
        {own.length > 0 ? (
          <ul className={styles.list}>
            {own.map((workflow) => (
              <Row key={workflow.file} workflow={workflow} sharesName={sharesName(workflow)} />
            ))}
          </ul>
        ) : (
          <p className={styles.none}>
            {wanted
              ? 'No workflow matches that search.'
              : 'None yet. Start from a template, or drop a workflow file on this page.'}
          </p>
        )}
      </section>
      {older.length > 0 && (
        <section className={home.section} aria-labelledby="older-workflows">
          <header>
            <h2 id="older-workflows">Older workflows</h2>
            <p>
              Found in <code>.vscode/workflows</code>. You edit a copy; the original is never changed.
            </p>
          </header>
          <ul className={styles.list}>
            {older.map((workflow) => (
              <Row key={workflow.file} workflow={workflow} />
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

function subtitleOf({ file, outline, failure }: WorkflowSummary, sharesName = false): string {
  if (failure !== undefined) return failure;
  // Only the file tells apart two workflows of one name.
  if (sharesName) return file;
  return outline?.description || file;
}

function Row({ workflow, sharesName }: { workflow: WorkflowSummary; sharesName?: boolean }): ReactNode {
  const { file, name, older, copy, modified, outline, failure } = workflow;
  // An older workflow is never changed, so no action applies to one that cannot be read.
  const hasActions = outline !== undefined || !older;
  const isTimeKnown = modified > 0;
  // A closing menu gives the focus back to this button. If the user chose Delete, the row then disappears, so the focus
  // must move on to a nearby button.
  const menuButton = (
    <IconButton
      icon={Ellipsis}
      label={`Actions for ${name}`}
      onFocus={({ currentTarget }) => keepFocusNear(currentTarget)}
    />
  );
  return (
    <li className={styles.row}>
      <div className={styles.picture}>{outline ? <Thumbnail sketch={outline.sketch} /> : <FileWarning />}</div>
      <div className={styles.text}>
        <h3>
          <PageLink file={file} className={styles.link}>
            {name}
          </PageLink>
          {copy && <Badge>Copied</Badge>}
          {sharesName && <Badge tone="warning">Same name as another</Badge>}
          {failure && <Badge tone="danger">Cannot be read</Badge>}
          {outline && outline.errorCount > 0 && <Badge tone="warning">{counted(outline.errorCount, 'error')}</Badge>}
        </h3>
        <p className={outline && styles.oneLine}>{subtitleOf(workflow, sharesName)}</p>
      </div>
      <p className={styles.facts}>
        {outline && <span>{counted(outline.stepCount, 'step')}</span>}
        {isTimeKnown && <span>{timeAgo(modified)}</span>}
      </p>
      <div className={styles.menu}>
        {hasActions && (
          <Menu trigger={menuButton}>
            <FileMenuItems file={file} name={name} readable={outline !== undefined} savable={!older} />
          </Menu>
        )}
      </div>
    </li>
  );
}
