/** The user's choices in a review. A hook is named `PLUGIN/HOOK`. */
export interface InjectOptions {
  skipOptional?: boolean;
  /** Optional hooks to leave out. A required one stays. */
  skip?: string[];
  /** Hooks to add though the task does not call for them. */
  add?: string[];
  /** By hook: its inputs, each a name or `name: value`, in place of the manifest's. */
  inputs?: Record<string, string[]>;
  /** By plugin: the server to call in place of the manifest's. */
  servers?: Record<string, string>;
  /** By phase that the workflow lacks: the name or id of the step that its hooks belong to. */
  steps?: Record<string, string>;
  /** Missing phases to add as new steps; `true` adds every one that is needed. */
  addPhases?: true | string[];
  /** The servers that the project has. Without it, no server is reported as unconfigured. */
  configuredServers?: string[];
}

/** Phases and plugins are named by users, so `constructor` is a name like any other. */
export function choiceFor<Value>(choices: Record<string, Value> | undefined, name: string): Value | undefined {
  return choices && Object.hasOwn(choices, name) ? choices[name] : undefined;
}
