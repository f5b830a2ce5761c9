import { Ellipsis, FileWarning } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { commandName, fileName } from '../../export/file-names.ts';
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
  return [name, fileName(file), outline?.description].join('\n').toLowerCase();
}

/** The files of the project's workflows whose names give the same command as another's. */
function filesWithSharedName(workflows: WorkflowSummary[]): Set<string> {
  const own = workflows.filter(({ older }) => !older);
  const byCommand = groupBy(own, ({ name }) => commandName(name));
  const sharing = [...byCommand.values()].filter((group) => group.length > 1).flat();
  return new Set(sharing.map(({ file }) => file));
}

export function Workflows({ workflows }: { workflows: WorkflowSummary[] }): ReactNode {
  const [query, setQuery] = useState('');
  const wanted = query.trim().toLowerCase();
  const shown = workflows.filter((workflow) => searchTextOf(workflow).includes(wanted));
  const own = shown.filter((workflow) => !workflow.older);
  const older = shown.filter((workflow) => workflow.older);
  // Runsheet refuses a name that is taken, but git or a file manager can still give two workflows one name.
  const sharingFiles = filesWithSharedName(workflows);
  // The list can become short during a search, and the user must still be able to clear that search.
  const showsSearch = workflows.length >= MIN_WORKFLOWS_FOR_SEARCH || query !== '';
  return (
    <>
      <section className={home.section} aria-labelledby="own-workflows">
        <header>
          <h2 id="own-workflows">Your workflows</h2>
          {showsSearch && (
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
              <Row key={workflow.file} workflow={workflow} sharesName={sharingFiles.has(workflow.file)} />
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
  const isReadable = outline !== undefined;
  const hasCopy = Boolean(copy);
  // An older workflow is never changed, so no action applies to one that cannot be read.
  const hasActions = isReadable || !older;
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
          {hasCopy && <Badge>Copied</Badge>}
          {sharesName && <Badge tone="warning">Same name as another</Badge>}
          {failure && <Badge tone="danger">Cannot be read</Badge>}
          {outline && outline.errorCount > 0 && <Badge tone="warning">{counted(outline.errorCount, 'error')}</Badge>}
        </h3>
        <p className={isReadable ? styles.oneLine : undefined}>{subtitleOf(workflow, sharesName)}</p>
      </div>
      <p className={styles.facts}>
        {outline && <span>{counted(outline.stepCount, 'step')}</span>}
        {isTimeKnown && <span>{timeAgo(modified)}</span>}
      </p>
      <div className={styles.menu}>
        {hasActions && (
          <Menu trigger={menuButton}>
            <FileMenuItems file={file} name={name} readable={isReadable} savable={!older} />
          </Menu>
        )}
      </div>
    </li>
  );
}
