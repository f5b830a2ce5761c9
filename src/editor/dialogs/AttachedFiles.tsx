import { Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { Attachment } from '../../workflow/document.ts';
import { nameRefusal, renameAttachment } from '../../workflow/edits/rename.ts';
import { nameClaimer } from '../../workflow/names.ts';
import { patched, staysInside } from '../../workflow/values.ts';
import { NameField } from '../kinds/fields/NameField.tsx';
import { applyEdit } from '../store/document.ts';
import { addAndSelect } from '../ui/add-and-select.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { classes } from '../ui/classes.ts';
import { Field, TextInput } from '../ui/Field.tsx';
import styles from './SettingsDialog.module.css';

function change(files: Attachment[], mergeKey?: string): void {
  applyEdit((workflow) => patched(workflow, { attachments: files.length > 0 ? files : undefined }), mergeKey);
}

const pathError = (path = ''): string | undefined =>
  staysInside(path.trim()) ? undefined : 'Give a relative path, without “..”.';

export function AttachedFiles({ files }: { files: Attachment[] }): ReactNode {
  const list = useRef<HTMLUListElement>(null);
  const add = (): void =>
    addAndSelect(
      () => change([...files, { name: nameClaimer(files.map(({ name }) => name))('file'), path: '' }]),
      () => list.current?.lastElementChild,
    );
  const row = (file: Attachment, index: number): ReactNode => {
    const set = (patch: Partial<Attachment>): void =>
      change(files.with(index, patched(file, patch)), `file ${index} ${Object.keys(patch)}`);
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
          icon={Trash2}
          label={`Remove file ${file.name}`}
          onClick={() => change(files.toSpliced(index, 1))}
        />
      </li>
    );
  };
  return (
    <section className={classes(styles.inputs, styles.files)}>
      <div>
        <h3>Files</h3>
        <p>
          They ship with the export. Steps use them as <code>{'{{files.name}}'}</code>.
        </p>
        <Button size="small" icon={Plus} onClick={add}>
          Attach file
        </Button>
      </div>
      {files.length > 0 && <ul ref={list}>{files.map(row)}</ul>}
    </section>
  );
}
