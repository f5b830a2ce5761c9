import { Ellipsis, FileWarning } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { WorkflowSummary } from '../../server/contract.ts';
import { FileMenuItems } from '../files/FileMenuItems.tsx';
import { PageLink } from '../files/PageLink.tsx';
import { IconButton } from '../ui/Button.tsx';
import { Badge } from '../ui/Feedback.tsx';
import { TextInput } from '../ui/Field.tsx';
import { counted, timeAgo } from '../ui/format.ts';
import { Menu } from '../ui/Menu.tsx';
import home from './Home.module.css';
import { Thumbnail } from './Thumbnail.tsx';
import styles from './Workflows.module.css';

const SEARCH_FROM = 7;

export function Workflows({ workflows }: { workflows: WorkflowSummary[] }): ReactNode {
  const [query, setQuery] = useState('');
  const wanted = query.trim().toLowerCase();
  const shown = workflows.filter(({ name, file, outline }) =>
    [name, file.slice(file.lastIndexOf('/') + 1), outline?.description].join('\n').toLowerCase().includes(wanted),
  );
  const copied = new Set(workflows.filter(({ older }) => !older).map(({ outline }) => outline?.id));
  const [own, older] = [shown.filter(({ older }) => !older), shown.filter(({ older }) => older)];
  return (
    <>
      <section className={home.section} aria-labelledby="own-workflows">
        <header>
          <h2 id="own-workflows">Your workflows</h2>
          {(workflows.length >= SEARCH_FROM || query) && (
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
              <Row key={workflow.file} workflow={workflow} />
            ))}
          </ul>
        ) : (
          <p className={styles.none}>
            {wanted
              ? 'None matches that search.'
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
              <Row
                key={workflow.file}
                workflow={workflow}
                copied={workflow.outline && copied.has(workflow.outline.id)}
              />
            ))}
          </ul>
        </section>
      )}
    </>
  );
}

function Row({ workflow, copied }: { workflow: WorkflowSummary; copied?: boolean }): ReactNode {
  const { file, name, older, modified, outline, failure } = workflow;
  return (
    <li className={styles.row}>
      <div className={styles.picture}>{outline ? <Thumbnail sketch={outline.sketch} /> : <FileWarning />}</div>
      <div className={styles.text}>
        <h3>
          <PageLink file={file} className={styles.link}>
            {name}
          </PageLink>
          {copied && <Badge>Copied</Badge>}
          {failure && <Badge tone="danger">Cannot be read</Badge>}
          {outline && outline.errorCount > 0 && <Badge tone="warning">{counted(outline.errorCount, 'error')}</Badge>}
        </h3>
        <p className={outline && styles.oneLine}>{failure ?? (outline?.description || file)}</p>
      </div>
      <p className={styles.facts}>
        {outline && <span>{counted(outline.stepCount, 'step')}</span>}
        {modified > 0 && <span>{timeAgo(modified)}</span>}
      </p>
      <div className={styles.menu}>
        {(outline || !older) && (
          <Menu trigger={<IconButton icon={Ellipsis} label={`Actions for ${name}`} />}>
            <FileMenuItems file={file} name={name} readable={outline !== undefined} savable={!older} />
          </Menu>
        )}
      </div>
    </li>
  );
}
