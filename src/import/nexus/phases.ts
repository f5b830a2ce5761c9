import type { FieldReader } from '../../workflow/fields.ts';
import { depthsOf, type Precedence } from '../../workflow/graph/depths.ts';
import { groupBy } from '../../workflow/values.ts';
import { refusal } from '../refusal.ts';
import { type Fields, type Log, quoted } from '../report.ts';

interface Phase {
  id: string;
  fields: FieldReader;
}

export interface NamedPhase extends Phase {
  /** The name and id of its step. */
  name: string;
}

/** A phase's name serves as its id if it has none. With neither, the error asks for an id. */
export function readPhase(fields: FieldReader): Phase {
  return { id: fields.text('id') ?? fields.text('name') ?? fields.requiredText('id'), fields };
}

/** Keeps the fields that Runsheet does not use, under the key `nexus`. */
export function keptAsNexus(entries: [string, unknown][]): Fields {
  return entries.length > 0 ? { nexus: Object.fromEntries(entries) } : {};
}

function assertUniqueIds(phases: Phase[]): void {
  const ids = new Set<string>();
  for (const { id, fields } of phases) {
    if (ids.has(id)) throw fields.refusal('id', `repeats ${quoted(id)}. Give each phase an id of its own.`);
    ids.add(id);
  }
}

function dependenciesOf(phases: Phase[], log: Log): Precedence[] {
  const ids = new Set(phases.map(({ id }) => id));
  const dependencies: Precedence[] = [];
  for (const { id, fields } of phases) {
    for (const earlier of [...fields.names('depends_on'), ...fields.names('dependencies')]) {
      if (ids.has(earlier)) {
        dependencies.push({ earlier, later: id });
      } else {
        log.note('DEPENDENCY_MISSING', `The phase ${quoted(id)} depends on ${quoted(earlier)}, which does not exist.`);
      }
    }
  }
  return dependencies;
}

/** Keeps the listed order, except that a phase moves after the phases that it depends on. */
export function inDependencyOrder(phases: Phase[], log: Log): Phase[] {
  assertUniqueIds(phases);
  const dependencies = dependenciesOf(phases, log);
  const { depths, cycle } = depthsOf(dependencies);
  if (cycle) {
    throw refusal(`These phases depend on each other in a cycle: ${cycle.join(' → ')}. Remove one dependency.`);
  }
  // `depths` lists each phase after its dependencies.
  const places = placesAfterDependencies(phases, dependencies, [...depths.keys()], log);
  const placeOf = (id: string): number => places.get(id) ?? 0;
  // A moved phase shares the place of its last dependency. Its greater depth sorts it after that one.
  const depthOf = (id: string): number => depths.get(id) ?? 0;
  return phases.toSorted((a, b) => placeOf(a.id) - placeOf(b.id) || depthOf(a.id) - depthOf(b.id));
}

/** Gives each phase its index in the list, or the place of its last dependency if that is later. */
function placesAfterDependencies(
  phases: Phase[],
  dependencies: Precedence[],
  idsInDependencyOrder: string[],
  log: Log,
): Map<string, number> {
  const places = new Map(phases.map(({ id }, index) => [id, index]));
  const placeOf = (id: string): number => places.get(id) ?? 0;
  const dependenciesByPhase = groupBy(dependencies, ({ later }) => later);
  for (const id of idsInDependencyOrder) {
    const neededPlaces = (dependenciesByPhase.get(id) ?? []).map(({ earlier }) => placeOf(earlier));
    const newPlace = neededPlaces.reduce((last, place) => Math.max(last, place), placeOf(id));
    if (newPlace === placeOf(id)) continue;
    places.set(id, newPlace);
    log.note('PHASE_MOVED', `The phase ${quoted(id)} now comes after the phases that it depends on.`);
  }
  return places;
}
