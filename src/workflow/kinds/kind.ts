import type { Static, TObject } from '@sinclair/typebox';
import type { Finding } from '../problem.ts';
import type { MapText } from '../values.ts';

export interface Port {
  id: string;
  /** Set on an option or a branch. */
  label?: string;
}

export const INPUT_PORT = 'input';
export const OUTPUT_PORT = 'output';
export const ONE_OUTPUT: Port[] = [{ id: OUTPUT_PORT }];

/** How a kind behaves, whatever its data is. */
export interface KindBehaviour<Data> {
  title: string;
  /** One line for the palette and for agents. */
  summary: string;
  /** `decor` is drawn but never runs, and takes no wires. */
  role: 'start' | 'end' | 'step' | 'decor';
  /** Needs the user or starts an agent, so it has no place in a sub-flow. */
  mainFlowOnly?: boolean;
  defaults(): Data;
  /** Default: one output for a start or a step, and none otherwise. */
  ports?(data: Data): Port[];
  /** What the card says under its title. */
  gist?(data: Data): string | undefined;
  /** Visits the text that may hold variables; `inactive` adds text that is kept but not in use. */
  mapText?(data: Data, change: MapText, inactive: boolean): Data;
  check?(data: Data): Iterable<Finding>;
}

export interface Kind<Schema extends TObject> extends KindBehaviour<Static<Schema>> {
  schema: Schema;
}

export function defineKind<Schema extends TObject>(
  schema: Schema,
  behaviour: KindBehaviour<NoInfer<Static<Schema>>>,
): Kind<Schema> {
  return { schema, ...behaviour };
}
