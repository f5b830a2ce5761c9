import { type ReactNode, useState } from 'react';
import { commandName } from '../../../export/file-names.ts';
import { ALL_TARGETS, defaultTargetOf, type ExportTarget, pluginNameError, TARGETS } from '../../../export/targets.ts';
import { backend } from '../../backend/backend.ts';
import { useDocument } from '../../store/document.ts';
import { Field, FieldRow, Select, TextInput } from '../../ui/Field.tsx';
import { preference, setPreference } from '../../ui/preferences.ts';

type Setting = 'exportTarget' | 'pluginName' | 'pluginFolder';

/** Where an export goes. The browser remembers it, so that the next workflow can join the same plugin. */
export interface DestinationForm {
  target: ExportTarget;
  plugin?: { name: string; folder: string };
  /** Why nothing can be written there. */
  error?: string;
  typed: Record<Setting, string>;
  set(setting: Setting, value: string): void;
}

function pluginDestination(
  typed: DestinationForm['typed'],
  workflowName: string,
): Pick<DestinationForm, 'plugin' | 'error'> {
  const typedName = typed.pluginName.trim();
  const error = pluginNameError(typedName || workflowName);
  // The preview needs a valid name, also while the typed one or the workflow's own is refused.
  const name = [typedName, workflowName].find((one) => !pluginNameError(one)) ?? 'my-plugin';
  const folder = typed.pluginFolder.trim() || `plugins/${name}`;
  return { error, plugin: { name, folder } };
}

export function useDestination(): DestinationForm {
  const ownName = useDocument(({ workflow }) => commandName(workflow.name));
  const ownTarget = useDocument(({ workflow }) => defaultTargetOf(workflow));
  const isOpenedFromMarkdown = useDocument(({ workflow }) => workflow.opened !== undefined);
  const [typed, setTyped] = useState(() => {
    const read = (setting: Setting): string => preference(`runsheet.${setting}`) ?? '';
    // An opened skill or command defaults to its original form, not to the last target.
    return {
      exportTarget: isOpenedFromMarkdown ? '' : read('exportTarget'),
      pluginName: read('pluginName'),
      pluginFolder: read('pluginFolder'),
    };
  });
  function set(setting: Setting, value: string): void {
    setPreference(`runsheet.${setting}`, value);
    setTyped({ ...typed, [setting]: value });
  }
  const target = ALL_TARGETS.find((known) => known === typed.exportTarget) ?? ownTarget;
  if (target !== 'claude-plugin') return { target, typed, set };
  return { target, typed, set, ...pluginDestination(typed, ownName) };
}

export function TargetFields({ destination }: { destination: DestinationForm }): ReactNode {
  const { target, plugin, error, typed, set } = destination;
  return (
    <div className="stack">
      <Field label="Target" hint={TARGETS[target].summary}>
        <Select value={target} onChange={(event) => set('exportTarget', event.target.value)}>
          {ALL_TARGETS.map((name) => (
            <option key={name} value={name}>
              {TARGETS[name].title}
            </option>
          ))}
        </Select>
      </Field>
      {plugin && (
        <FieldRow>
          <Field label="Plugin name" error={error}>
            <TextInput
              mono
              value={typed.pluginName}
              placeholder={plugin.name}
              onChange={(event) => set('pluginName', event.target.value)}
            />
          </Field>
          {backend.local && (
            <Field label="Folder">
              <TextInput
                mono
                value={typed.pluginFolder}
                placeholder={plugin.folder}
                onChange={(event) => set('pluginFolder', event.target.value)}
              />
            </Field>
          )}
        </FieldRow>
      )}
    </div>
  );
}
