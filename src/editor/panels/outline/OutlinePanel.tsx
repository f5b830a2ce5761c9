import { type ReactNode, useState } from 'react';
import { showPanel } from '../../store/view.ts';
import { TextInput } from '../../ui/Field.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { Matches, type SearchAndReplace } from './Matches.tsx';
import styles from './Outline.module.css';
import { Sections } from './Sections.tsx';

export default function OutlinePanel(): ReactNode {
  const [search, setSearch] = useState<SearchAndReplace>({ find: '', replacement: '', matchCase: false });
  return (
    <Panel title="Outline" flush onClose={() => showPanel(undefined)}>
      <div className={styles.find}>
        <TextInput
          type="search"
          aria-label="Find in all steps"
          placeholder="Find and replace in all steps"
          autoFocus
          value={search.find}
          onChange={({ target }) => setSearch({ ...search, find: target.value })}
        />
      </div>
      {search.find ? <Matches search={search} onChange={setSearch} /> : <Sections />}
    </Panel>
  );
}
