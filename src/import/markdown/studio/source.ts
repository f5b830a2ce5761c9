import type { Fields, Log } from '../../report.ts';
import type { Markdown } from '../parse.ts';
import type { ChartNode, Edge } from './chart.ts';
import type { Details } from './guide.ts';

/** All that the export says about one node of its chart. */
export interface NodeSource extends ChartNode {
  details: Details;
  leaving: Edge[];
  isEntered: boolean;
  log: Log;
  agentFile(name: string): Markdown | undefined;
  /** Returns the id of the sub-flow in an agent's file, if the file has a chart. */
  subFlowIn(file: Markdown, name: string): string | undefined;
}

/** What is read from a `NodeSource`. */
export interface Step {
  type: string;
  name?: string;
  data: Fields;
  choices?: Choice[];
  /** The field that receives any text that someone added to the section. */
  textField?: string;
}

export interface Choice {
  id: string;
  label: string;
}
