import type { Fields, Log } from '../../report.ts';
import type { Markdown } from '../parse.ts';
import type { ChartEdge, ChartNode } from './chart.ts';
import type { Details } from './guide.ts';

/** All that the export says about one node of its chart. */
export interface NodeSource extends ChartNode {
  details: Details;
  /** The edges that start at it. */
  leaving: ChartEdge[];
  /** An edge ends at it. */
  isEntered: boolean;
  log: Log;
  agentFile(name: string): Markdown | undefined;
  /** Adds the chart in an agent's file as the sub-flow `id`. Returns false if the file has no such chart. */
  addSubFlow(file: Markdown, id: string): boolean;
}

/** What is read from a `NodeSource`. */
export interface ChartStep {
  type: string;
  name?: string;
  data: Fields;
  /** Its options or branches, if each has a port of its own. */
  choices?: ChartChoice[];
  /** The field that receives any text that someone added to the section. */
  textField?: string;
}

export interface ChartChoice {
  id: string;
  label: string;
}

/** Splits `plugin:name`, or a bare `name`, by which Claude Code refers to an agent or a skill. */
export function splitPluginName(fullName: string): { name: string; pluginName?: string } {
  const parts = fullName.split(':');
  return { name: parts.at(-1) ?? fullName, pluginName: parts.at(-2) };
}
