import { type ReactNode, useState } from 'react';
import type { Search } from '../../../workflow/edits/text.ts';
import { showPanel } from '../../store/view.ts';
import { TextInput } from '../../ui/Field.tsx';
import { Panel } from '../../ui/Panel.tsx';
import { Matches } from './Matches.tsx';
import styles from './Outline.module.css';
import { Sections } from './Sections.tsx';

export default function OutlinePanel(): ReactNode {
  const [search, setSearch] = useState<Search>({ find: '', matchCase: false });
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
