import { SCHEMA_VERSION } from './document.ts';
import { UserError } from './errors.ts';
import { to140 } from './migration-1.4.0.ts';
import { to150 } from './migration-1.5.0.ts';
import type { Fields, SetAside } from './migration-parts.ts';

/** Runsheet's first format. Anything lower was written by CC Workflow Studio. */
export const FIRST_VERSION = '1.3.0';

interface Migration {
  from: string;
  to: string;
  /** Rewrites the document in place, with its meaning kept. A format that only adds optional fields needs none. */
  up?(document: Fields, setAside: SetAside): void;
}

/**
 * Compares versions such as `1.3.0`. The result is negative if `a` is earlier, and positive if it is later.
 * It avoids `localeCompare`, whose first call takes a third as long as starting Node.
 */
export function compareVersions(a: string, b: string): number {
  const partsOfB = b.split('.');
  for (const [index, part] of a.split('.').entries()) {
    const difference = Number(part) - Number(partsOfB[index] ?? 0);
    if (difference) return difference;
  }
  return 0;
}

/**
 * Returns the function that migrates a document. Throws unless the migrations lead, one after the other, from the first
 * format to `current`.
 */
export function defineMigrations(
  current: string,
  migrations: Migration[],
): (document: Fields, setAside: SetAside) => void {
  const versions = [FIRST_VERSION, ...migrations.map(({ to }) => to)];
  assertUnbrokenChain(migrations, versions, current);
  return (document, setAside) => {
    const start = versions.indexOf(String(document.schemaVersion));
    if (start < 0) {
      const known = versions.join(', ');
      throw new UserError(
        'invalid',
        `There is no format ${document.schemaVersion}. Set "schemaVersion" to one of ${known}.`,
      );
    }
    for (const { up } of migrations.slice(start)) up?.(document, setAside);
    document.schemaVersion = current;
  };
}

function assertUnbrokenChain(migrations: Migration[], versions: string[], current: string): void {
  for (const [index, { from, to }] of migrations.entries()) {
    if (from !== versions[index]) throw new Error(`No migration leads on from format ${versions[index]}.`);
    if (compareVersions(from, to) >= 0) throw new Error(`The migration from ${from} to ${to} does not lead upwards.`);
  }
  if (versions.at(-1) !== current) throw new Error(`The migrations end at ${versions.at(-1)}, not at ${current}.`);
}

/** Brings a document in any of Runsheet's formats to the current one, in place. Each new format adds one entry. */
export const migrate = defineMigrations(SCHEMA_VERSION, [
  { from: '1.3.0', to: '1.4.0', up: to140 },
  { from: '1.4.0', to: '1.5.0', up: to150 },
]);
