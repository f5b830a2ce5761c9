import { textToStore, withinFileSize } from '../../../storage/limits.ts';
import { type FileMove, placeInTrash, withMove } from '../../../storage/moves.ts';
import { stemOf } from '../../../storage/names.ts';
import type { DeletedWorkflow, FileVersion, SaveRequest, WorkflowStorage } from '../../../storage/workflows.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { UserError } from '../../../workflow/errors.ts';
import { newId } from '../../../workflow/names.ts';
import type { Records } from './database.ts';

/** A stored workflow. Its text is in a record of its own, which a move to the trash does not touch. */
export interface IndexEntry {
  /** The key of its text and its scenarios. It never changes. */
  key: string;
  stem: string;
  name: string;
  revision: string;
  modified: number;
  /** When it went to the trash. */
  deleted?: number;
}

interface Scenarios {
  text: string;
  revision: string;
}

const INDEX = 'index';
const MOVES = 'moves';

const scenariosKeyOf = (key: string): string => `${key}/scenarios`;

export const fileOf = ({ stem }: Pick<IndexEntry, 'stem'>): string => `${stem}.json`;

/** The workflows in the browser's storage. An instance is valid for one transaction. */
export class BrowserStorage implements WorkflowStorage {
  private constructor(
    private readonly records: Records,
    private entries: IndexEntry[],
  ) {}

  static async in(records: Records): Promise<BrowserStorage> {
    return new BrowserStorage(records, (await records.get<IndexEntry[]>(INDEX)) ?? []);
  }

  get active(): IndexEntry[] {
    return this.entries.filter(({ deleted }) => !deleted);
  }

  get trashed(): IndexEntry[] {
    return this.entries.filter(({ deleted }) => deleted);
  }

  find(file: string): IndexEntry | undefined {
    return this.active.find((entry) => fileOf(entry) === file);
  }

  entry(file: string): IndexEntry {
    const entry = this.find(file);
    if (entry) return entry;
    throw new UserError(
      'notFound',
      `This browser holds no workflow ${file}. To show one to others, use “Copy a link”.`,
    );
  }

  async textOf({ key }: Pick<IndexEntry, 'key'>): Promise<string> {
    return (await this.records.get<string>(key)) ?? '';
  }

  async scenariosOf({ key }: IndexEntry): Promise<Scenarios> {
    return (await this.records.get<Scenarios>(scenariosKeyOf(key))) ?? { text: '', revision: '' };
  }

  setScenarios({ key }: IndexEntry, text: string): Scenarios {
    const scenarios = { text, revision: newId('revision') };
    this.records.set(scenariosKeyOf(key), scenarios);
    return scenarios;
  }

  async moves(): Promise<FileMove[]> {
    return (await this.records.get<FileMove[]>(MOVES)) ?? [];
  }

  files(): string[] {
    return this.active.map(fileOf);
  }

  fileWithStem(stem: string): string {
    return fileOf({ stem });
  }

  nameOf(file: string): string {
    return this.entry(file).name;
  }

  revisionOf(file: string): string | undefined {
    return this.find(file)?.revision;
  }

  /** A workflow of an earlier format stays in that format, because the reader cannot be loaded inside a transaction. */
  async read(file: string): Promise<{ workflow: Workflow; revision: string }> {
    const entry = this.entry(file);
    return { workflow: JSON.parse(await this.textOf(entry)), revision: entry.revision };
  }

  async add(file: string, workflow: Workflow): Promise<FileVersion> {
    return this.write(newId('stored'), file, workflow);
  }

  async replace({ file, workflow }: SaveRequest): Promise<FileVersion> {
    return this.write(this.entry(file).key, file, workflow);
  }

  async move(from: string, to: string): Promise<void> {
    this.put({ ...this.entry(from), stem: stemOf(to) });
    await this.recordMove(from, to);
  }

  async copyScenarios(from: string, to: string): Promise<void> {
    const { text } = await this.scenariosOf(this.entry(from));
    if (text) this.setScenarios(this.entry(to), text);
  }

  /** Returns the workflow's id in the trash, which is its key. */
  async moveToTrash(file: string): Promise<string> {
    const entry = this.entry(file);
    this.put({ ...entry, deleted: Date.now() });
    await this.recordMove(file, placeInTrash(entry.key));
    return entry.key;
  }

  isInTrash({ trashId }: DeletedWorkflow): boolean {
    return this.trashed.some(({ key }) => key === trashId);
  }

  async readTrashed({ trashId }: DeletedWorkflow): Promise<Workflow> {
    return JSON.parse(await this.textOf({ key: trashId }));
  }

  /** Restores a deleted workflow as `file`. If `replacement` is given, it is stored in place of the deleted content. */
  async takeFromTrash({ trashId }: DeletedWorkflow, file: string, replacement?: Workflow): Promise<void> {
    await this.recordMove(placeInTrash(trashId), file);
    if (replacement) {
      this.write(trashId, file, replacement);
      return;
    }
    // The entry exists, since `restoreIn` checks `isInTrash` first.
    const entry = this.trashed.find(({ key }) => key === trashId);
    if (entry) this.put({ ...entry, stem: stemOf(file), deleted: undefined });
  }

  emptyTrash(): void {
    for (const { key } of this.trashed) {
      this.records.delete(key);
      this.records.delete(scenariosKeyOf(key));
    }
    this.entries = this.active;
    this.records.set(INDEX, this.entries);
  }

  /** Logs a rename, delete or restore, so that a tab that has the workflow open can find out where it went. */
  private async recordMove(from: string, to: string): Promise<void> {
    this.records.set(MOVES, withMove(await this.moves(), from, to));
  }

  private write(key: string, file: string, workflow: Workflow): FileVersion {
    const revision = newId('revision');
    this.records.set(key, withinFileSize(textToStore(workflow)));
    this.put({ key, stem: stemOf(file), name: workflow.name, revision, modified: Date.now() });
    return { file, revision };
  }

  /** Adds the entry to the index, or replaces the one with its key. The entry that changed last comes first. */
  private put(entry: IndexEntry): void {
    this.entries = [entry, ...this.entries.filter(({ key }) => key !== entry.key)];
    this.records.set(INDEX, this.entries);
  }
}
