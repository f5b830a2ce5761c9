import { FolderOpen, Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Attachment } from '../../workflow/document.ts';
import { nameRefusal, renameAttachment } from '../../workflow/edits/rename.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { patched, staysInside } from '../../workflow/values.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit, currentWorkflow } from '../store/document.ts';
import { addAndSelect } from '../ui/add-and-select.ts';
import { IconButton } from '../ui/Button.tsx';
import { Field, TextInput } from '../ui/Field.tsx';
import { ListSection } from './ListSection.tsx';
import styles from './SettingsDialog.module.css';
import { type PickedFile, useFilePicker } from './use-file-picker.tsx';

function change(files: Attachment[], mergeKey?: string): void {
  applyEdit((workflow) => patched(workflow, { attachments: files.length > 0 ? files : undefined }), mergeKey);
}

/** The attachment keeps its name, and a path in the export that the user has given it. */
function replaceFile(name: string, { path, as }: PickedFile): void {
  const attached = currentWorkflow().attachments ?? [];
  change(attached.map((file) => (file.name === name ? patched(file, { path, as: file.as ?? as }) : file)));
}

/** Names an attachment after its file, without the extension. */
function freeNameFor(path: string, attached: Attachment[]): string {
  const fileName = path.replace(/^.*\//, '');
  const stem = fileName.replace(/(?<=.)\.\w+$/, '');
  const claimName = nameClaimer(attached.map((file) => file.name));
  return claimName(toName(stem, 'file'));
}

const pathError = (path = ''): string | undefined =>
  staysInside(path.trim()) ? undefined : 'Give a relative path, without “..”.';

export function AttachedFiles({ files }: { files: Attachment[] }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const { pickFile, picker } = useFilePicker();

  function add(picked: PickedFile): void {
    // A file takes a moment to be stored, so `files` may be out of date.
    const attached = currentWorkflow().attachments ?? [];
    const name = freeNameFor(picked.path, attached);
    addAndSelect(
      () => change([...attached, { name, ...picked }]),
      () => list.current?.lastElementChild,
    );
  }

  const row = (file: Attachment, index: number): ReactNode => {
    function set(patch: Partial<Attachment>): void {
      const mergeKey = `file ${index} ${Object.keys(patch)}`;
      change(files.with(index, patched(file, patch)), mergeKey);
    }
    return (
      <li key={index}>
        <NameField
          label="File name"
          value={file.name}
          refusal={(name) => nameRefusal(name, files)}
          onCommit={(name) => applyEdit((workflow) => renameAttachment(workflow, file.name, name))}
        />
        <Field label="Path in the project" error={pathError(file.path)}>
          <TextInput
            mono
            placeholder="docs/style.md"
            value={file.path}
            onChange={({ target }) => set({ path: target.value })}
          />
        </Field>
        <Field label="Path in the export" error={pathError(file.as)}>
          <TextInput
            mono
            placeholder="The same"
            value={file.as ?? ''}
            onChange={({ target }) => set({ as: target.value || undefined })}
          />
        </Field>
        <IconButton
          icon={FolderOpen}
          label={`Choose the file for ${file.name}`}
          onClick={() => pickFile((picked) => replaceFile(file.name, picked))}
        />
        <IconButton
          icon={Trash2}
          label={`Remove file ${file.name}`}
          onClick={() => change(files.toSpliced(index, 1))}
        />
      </li>
    );
  };
  return (
    <ListSection
      title="Files"
      description={
        <>
          They ship with the export. Steps use them as <code>{'{{files.name}}'}</code>.
        </>
      }
      addLabel="Attach file"
      onAdd={() => pickFile(add)}
      rows={files.map(row)}
      listRef={list}
      className={styles.files}
    >
      {picker}
    </ListSection>
  );
}
