import { Command } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { closeDialog } from '../store/view.ts';
import { Dialog } from '../ui/Dialog.tsx';
import styles from './Picker.module.css';

export interface PickerItem {
  id: string;
  icon: ReactNode;
  title: string;
  detail?: string;
  shortcut?: string;
  /** Extra text for the search to match. */
  keywords?: string;
  /** It changes what the list holds, so it matches every search and leaves the list open. */
  extendsList?: boolean;
  /** It is listed whatever the search is. */
  matchesAll?: boolean;
  choose(): unknown;
}

const MAX_PER_SECTION = 40;

/**
 * The items to list for a query: those that contain all its words, and those that are always listed. Titles that start
 * with the query come first, then titles that contain it, and then the rest.
 */
function matching(choices: PickerItem[], query: string): PickerItem[] {
  const wanted = query.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  function rank({ title }: PickerItem): number {
    if (title.toLowerCase().startsWith(wanted)) return 0;
    return title.toLowerCase().includes(wanted) ? 1 : 2;
  }
  const found = choices.filter(({ title, detail = '', keywords = '', extendsList, matchesAll }) => {
    const isAlwaysListed = extendsList || matchesAll;
    const text = `${title} ${detail} ${keywords}`.toLowerCase();
    return isAlwaysListed || words.every((word) => text.includes(word));
  });
  return found.sort((a, b) => rank(a) - rank(b)).slice(0, MAX_PER_SECTION);
}

interface PickerProps {
  title: string;
  placeholder: string;
  sections: Record<string, PickerItem[]>;
  /** For a picker that opens over another dialog. */
  onClose?(): void;
}

/** A searchable list in a dialog. It filters and limits the items itself, so that thousands are never rendered. */
export function Picker({ title, placeholder, sections, onClose = closeDialog }: PickerProps): ReactNode {
  const [query, setQuery] = useState('');
  const shown = Object.entries(sections)
    .map(([heading, choices]) => ({ heading, choices: matching(choices, query) }))
    .filter(({ choices }) => choices.length > 0);
  return (
    <Dialog title={title} size="bare" onClose={onClose}>
      <Command label={title} shouldFilter={false} loop vimBindings={false} className={styles.picker}>
        <Command.Input value={query} onValueChange={setQuery} placeholder={placeholder} />
        {shown.length === 0 && <p role="status">Nothing matches “{query}”.</p>}
        <Command.List hidden={shown.length === 0}>
          {shown.map(({ heading, choices }) => (
            <Command.Group key={heading} heading={heading}>
              {choices.map(({ id, icon, title: name, detail, shortcut, extendsList, choose }) => (
                <Command.Item
                  key={id}
                  value={`${heading} ${id}`}
                  onSelect={() => {
                    if (!extendsList) onClose();
                    choose();
                  }}
                >
                  {icon}
                  <span>{name}</span>
                  <small>{detail}</small>
                  {shortcut && <kbd>{shortcut}</kbd>}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}
