import { type ReactNode, useState } from 'react';
import { commandName } from '../../../export/file-names.ts';
import { ALL_TARGETS, defaultTargetOf, type ExportTarget, pluginNameError, TARGETS } from '../../../export/targets.ts';
import { backend } from '../../backend/backend.ts';
import { useDocument } from '../../store/document.ts';
import { Field, FieldRow, Select, TextInput } from '../../ui/Field.tsx';
import { preference, setPreference } from '../../ui/preferences.ts';

type Setting = 'exportTarget' | 'pluginName' | 'pluginFolder';

/** Where an export goes. The browser remembers it, so that the next workflow can join the same plugin. */
interface DestinationForm {
  target: ExportTarget;
  plugin?: { name: string; folder: string };
  /** Why the plugin's name is refused. Nothing can be written while it is. */
  nameError?: string;
  /** What the user has typed or chosen. An empty value stands for the default. */
  entered: Record<Setting, string>;
  set(setting: Setting, value: string): void;
}

function pluginDestination(
  entered: DestinationForm['entered'],
  defaultName: string,
): Pick<DestinationForm, 'plugin' | 'nameError'> {
  const enteredName = entered.pluginName.trim();
  const nameError = pluginNameError(enteredName || defaultName);
  // The preview needs a valid name, also while the entered one or the default is refused.
  const name = [enteredName, defaultName].find((one) => !pluginNameError(one)) ?? 'my-plugin';
  const folder = entered.pluginFolder.trim() || `plugins/${name}`;
  return { nameError, plugin: { name, folder } };
}

export function useDestination(): DestinationForm {
  const defaultPluginName = useDocument(({ workflow }) => commandName(workflow.name));
  const defaultTarget = useDocument(({ workflow }) => defaultTargetOf(workflow));
  const isOpenedFromMarkdown = useDocument(({ workflow }) => workflow.opened !== undefined);
  const [entered, setEntered] = useState(() => {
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
    setEntered({ ...entered, [setting]: value });
  }
  const target = ALL_TARGETS.find((known) => known === entered.exportTarget) ?? defaultTarget;
  if (target !== 'claude-plugin') return { target, entered, set };
  return { target, entered, set, ...pluginDestination(entered, defaultPluginName) };
}

export function TargetFields({ destination }: { destination: DestinationForm }): ReactNode {
  const { target, plugin, nameError, entered, set } = destination;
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
          <Field label="Plugin name" error={nameError}>
            <TextInput
              mono
              value={entered.pluginName}
              placeholder={plugin.name}
              onChange={(event) => set('pluginName', event.target.value)}
            />
          </Field>
          {backend.local && (
            <Field label="Folder">
              <TextInput
                mono
                value={entered.pluginFolder}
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
