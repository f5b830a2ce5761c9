import { type ReactNode, useEffect, useState } from 'react';
import type { Reply } from '../../server/contract.ts';
import { backend } from '../backend/backend.ts';
import { openSkill } from '../files/actions.ts';
import { Button } from '../ui/Button.tsx';
import { useOneAtATime } from '../ui/use-one-at-a-time.ts';
import home from './Home.module.css';
import styles from './Workflows.module.css';

const SHOWN_AT_FIRST = 3;

/** Says what the file at `path` is, such as "Personal skill". The path of a personal one starts with `~`. */
function kindLabel(path: string): string {
  const scope = path.startsWith('~') ? 'Personal' : 'Project';
  const kind = path.endsWith('/SKILL.md') ? 'skill' : 'command';
  return `${scope} ${kind}`;
}

/** The skills and commands that Claude Code already has. */
export function Skills(): ReactNode {
  const [skills, setSkills] = useState<Reply<'GET skills'>>([]);
  const [showsAll, setShowsAll] = useState(false);
  const open = useOneAtATime(openSkill);

  useEffect(() => {
    // The list of workflows already reports a server that is down.
    backend.local?.skills.list().then(setSkills, () => undefined);
  }, []);

  if (skills.length === 0) return null;
  // A button that hides one row would save no room.
  const isShortList = skills.length <= SHOWN_AT_FIRST + 1;
  const shown = showsAll || isShortList ? skills : skills.slice(0, SHOWN_AT_FIRST);
  return (
    <section className={home.section} aria-labelledby="own-skills">
      <header>
        <h2 id="own-skills">Your skills and commands</h2>
      </header>
      <ul className={styles.list}>
        {shown.map(({ name, description, path }) => (
          <li key={path} className={styles.row}>
            <div className={styles.text}>
              <h3>
                <span className={styles.oneLine}>/{name}</span>
              </h3>
              {description !== name && <p className={styles.oneLine}>{description}</p>}
            </div>
            <p className={styles.facts} title={path}>
              {kindLabel(path)}
            </p>
            <Button size="small" onClick={() => open(path)}>
              Open as a workflow
            </Button>
          </li>
        ))}
      </ul>
      {shown.length < skills.length && (
        <Button size="small" variant="ghost" className={styles.more} onClick={() => setShowsAll(true)}>
          Show all {skills.length}
        </Button>
      )}
    </section>
  );
}
