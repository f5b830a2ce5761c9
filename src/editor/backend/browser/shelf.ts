import { commandName } from '../../../export/file-names.ts';
import type { FileVersion, Input, Reply } from '../../../server/contract.ts';
import { textToStore, withinFileSize } from '../../../storage/limits.ts';
import { freeStem, numbered } from '../../../storage/names.ts';
import type { Workflow } from '../../../workflow/document.ts';
import { UserError } from '../../../workflow/errors.ts';
import { newId } from '../../../workflow/names.ts';
import type { Records } from './database.ts';

/** A stored workflow. One record lists them all, so that a rename or a delete does not touch its text. */
export interface Entry {
  /** Of its text and its scenarios. It never changes. */
  key: string;
  stem: string;
  name: string;
  revision: string;
  modified: number;
  /** When it went to the trash. */
  deleted?: number;
}

export interface Scenarios {
  text: string;
  revision: string;
}

const INDEX = 'index';

export const fileOf = ({ stem }: Entry): string => `${stem}.json`;
const versionOf = (entry: Entry): FileVersion => ({ file: fileOf(entry), revision: entry.revision });

/** The browser's workflows, for the length of one transaction. */
export class Shelf {
  private constructor(
    private readonly records: Records,
    private entries: Entry[],
  ) {}

  static async in(records: Records): Promise<Shelf> {
    return new Shelf(records, (await records.get<Entry[]>(INDEX)) ?? []);
  }

  get kept(): Entry[] {
    return this.entries.filter(({ deleted }) => !deleted);
  }

  get trashed(): Entry[] {
    return this.entries.filter(({ deleted }) => deleted);
  }

  find(file: string): Entry | undefined {
    return this.kept.find((entry) => fileOf(entry) === file);
  }

  entry(file: string): Entry {
    const entry = this.find(file);
    if (entry) return entry;
    throw new UserError(
      'notFound',
      `This browser holds no workflow ${file}. To show one to others, use “Copy a link”.`,
    );
  }

  async textOf({ key }: Entry): Promise<string> {
    return (await this.records.get<string>(key)) ?? '';
  }

  async scenariosOf({ key }: Entry): Promise<Scenarios> {
    return (await this.records.get<Scenarios>(`${key}/scenarios`)) ?? { text: '', revision: '' };
  }

  setScenarios({ key }: Pick<Entry, 'key'>, text: string): Scenarios {
    const scenarios = { text, revision: newId('revision') };
    this.records.set(`${key}/scenarios`, scenarios);
    return scenarios;
  }

  /** Where its name is taken it gets a number. With the `key` of an entry in the trash, it takes that one's place. */
  add(wanted: Workflow, scenarios?: string, key = newId('stored')): Reply<'POST workflows/create'> {
    const { stem, suffix } = freeStem(wanted.name, this.kept);
    const workflow = numbered(wanted, suffix);
    const version = this.write({ key, stem }, workflow);
    if (scenarios) this.setScenarios({ key }, scenarios);
    return { ...version, workflow };
  }

  save({ file, workflow, baseRevision, rename }: Input<'POST workflows/save'>): FileVersion {
    const entry = this.find(file);
    if (entry?.revision !== baseRevision)
      throw new UserError('conflict', `Another tab has changed ${file}, so nothing was saved. Open it again.`);
    const others = this.kept.filter((other) => other !== entry);
    if (others.some(({ name }) => commandName(name) === commandName(workflow.name)))
      throw new UserError('failed', `Another workflow is already called "${workflow.name}". Choose a different name.`);
    return this.write({ key: entry.key, stem: (rename ? freeStem(workflow.name, others) : entry).stem }, workflow);
  }

  moveToTrash(entry: Entry): void {
    this.put({ ...entry, deleted: Date.now() });
  }

  emptyTrash(): void {
    for (const { key } of this.trashed) {
      this.records.delete(key);
      this.records.delete(`${key}/scenarios`);
    }
    this.records.set(INDEX, this.kept);
  }

  private write(place: Pick<Entry, 'key' | 'stem'>, workflow: Workflow): FileVersion {
    const entry = { ...place, name: workflow.name, revision: newId('revision'), modified: Date.now() };
    this.records.set(entry.key, withinFileSize(textToStore(workflow)));
    this.put(entry);
    return versionOf(entry);
  }

  /** The latest comes first. */
  private put(entry: Entry): void {
    this.entries = [entry, ...this.entries.filter(({ key }) => key !== entry.key)];
    this.records.set(INDEX, this.entries);
  }
}
