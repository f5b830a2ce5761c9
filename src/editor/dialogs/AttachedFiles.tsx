import { FolderOpen, Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Attachment } from '../../workflow/document.ts';
import { nameRefusal, renameAttachment } from '../../workflow/edits/rename.ts';
import { nameClaimer, toName } from '../../workflow/names.ts';
import { patched, staysInside, unlessEmpty } from '../../workflow/values.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit, currentWorkflow } from '../store/document.ts';
import { addAndSelect } from '../ui/add-and-select.ts';
import { IconButton } from '../ui/Button.tsx';
import { Field, TextInput } from '../ui/Field.tsx';
import { ListSection } from './ListSection.tsx';
import styles from './SettingsDialog.module.css';
import { type PickedFile, useFilePicker } from './use-file-picker.tsx';

function setAttachments(files: Attachment[], mergeKey?: string): void {
  applyEdit((workflow) => patched(workflow, { attachments: unlessEmpty(files) }), mergeKey);
}

/** The attachment keeps its name, and a path in the export that the user has given it. */
function replaceFile(name: string, { path, as }: PickedFile): void {
  const attached = currentWorkflow().attachments ?? [];
  setAttachments(attached.map((file) => (file.name === name ? patched(file, { path, as: file.as ?? as }) : file)));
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

interface FileRowProps {
  file: Attachment;
  index: number;
  files: Attachment[];
  pickFile(onPicked: (picked: PickedFile) => void): void;
}

function FileRow({ file, index, files, pickFile }: FileRowProps): ReactNode {
  function update(patch: Partial<Attachment>): void {
    const mergeKey = `file ${index} ${Object.keys(patch)}`;
    setAttachments(files.with(index, patched(file, patch)), mergeKey);
  }
  return (
    <li>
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
          onChange={({ target }) => update({ path: target.value })}
        />
      </Field>
      <Field label="Path in the export" error={pathError(file.as)}>
        <TextInput
          mono
          placeholder="The same"
          value={file.as ?? ''}
          onChange={({ target }) => update({ as: target.value || undefined })}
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
        onClick={() => setAttachments(files.toSpliced(index, 1))}
      />
    </li>
  );
}

export function AttachedFiles({ files }: { files: Attachment[] }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const { pickFile, picker } = useFilePicker();

  function add(picked: PickedFile): void {
    // A file takes a moment to be stored, so `files` may be out of date.
    const attached = currentWorkflow().attachments ?? [];
    const name = freeNameFor(picked.path, attached);
    addAndSelect(
      () => setAttachments([...attached, { name, ...picked }]),
      () => list.current?.lastElementChild,
    );
  }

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
      rows={files.map((file, index) => (
        <FileRow key={index} file={file} index={index} files={files} pickFile={pickFile} />
      ))}
      listRef={list}
      className={styles.files}
    >
      {picker}
    </ListSection>
  );
}
