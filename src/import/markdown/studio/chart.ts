// The part of Mermaid's flowchart language that Studio writes, and that people add to it by hand.

export interface ChartNode {
  id: string;
  /** The opening bracket of its shape. */
  shape: string;
  label: string;
  group?: string;
}

export interface Edge {
  from: string;
  to: string;
  label: string;
}

export interface Chart {
  nodes: Map<string, ChartNode>;
  groups: Map<string, string>;
  edges: Edge[];
  /** Lines that say something and could not be read. */
  unread: string[];
}

const ID = String.raw`[\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*`;
const NODE = new RegExp(String.raw`^(${ID})\s*(?:(\(\[|\[\[|\[\/|\[\(|\(\(|\{\{|[[({])(.*))?$`, 'su');
const SUBGRAPH = /^subgraph\s+([^[]+)(?:\[(.*)\])?$/;
/** An arrow, with its label in either place. */
const ARROW = / ?(?:-->|==>|-\.->) ?\|([^|]*)\| ?| ?(?:-->|==>|-\.->) ?| (?:--|-\.) (.{1,200}?) (?:-->|\.->) ?/;
const ONLY_LOOKS = /^(?:$|(?:flowchart|graph|direction|style|classDef|class|linkStyle) )/;
const ENTITIES: Record<string, string> = { quot: '"', amp: '&', lt: '<', gt: '>' };

function wordsIn(label: string): string {
  return label
    .trim()
    .replace(/^"(.*)"$/s, '$1')
    .replace(/<br\s*\/?>/g, '\n')
    .replace(/&?#(\d{1,5});|[#&](quot|amp|lt|gt);/g, (_, code, name) => ENTITIES[name] ?? String.fromCodePoint(code));
}

function nodeIn(text: string): ChartNode | undefined {
  const [, id, shape = '', rest = ''] = NODE.exec(text.trim()) ?? [];
  if (id === undefined || (shape && !/[\])}]$/.test(rest))) return undefined;
  return { id, shape, label: shape ? wordsIn(rest.slice(0, -shape.length)) : id };
}

/** A label may hold a line break, or something like an arrow. */
function statementsIn(source: string): string[] {
  const statements: string[] = [];
  let isOpen = false;
  for (const line of source.split('\n')) {
    if (isOpen && !/^ {4}\S/.test(line)) statements.push(`${statements.pop()}\n${line}`);
    else statements.push(line.trim().replace(/(?<=[\w\])}]);$/, (end) => (/#\w+;$/.test(line) ? end : '')));
    isOpen = (isOpen || /^ *[\w-]+[[{]/.test(line)) && !/[\]}]|-->/.test(line);
  }
  return statements;
}

export function parseChart(source: string): Chart {
  const chart: Chart = { nodes: new Map(), groups: new Map(), edges: [], unread: [] };
  const open: string[] = [];
  function add(node: ChartNode): void {
    const known = chart.nodes.get(node.id);
    chart.nodes.set(node.id, { ...(known && !node.shape ? known : node), group: known?.group ?? open[0] });
  }
  function addChain(statement: string): boolean {
    // Splitting gives the nodes, with the two places of a label between each pair.
    const pieces = statement.split(ARROW);
    const ends = pieces
      .filter((_, index) => index % 3 === 0)
      .map((text) => (/[[({]/.test(text) ? [text] : text.split(' & ', 50)).map(nodeIn));
    if (!ends.every((nodes): nodes is ChartNode[] => !nodes.includes(undefined))) return false;
    for (const [index, nodes] of ends.entries()) {
      nodes.forEach(add);
      const label = wordsIn(pieces[index * 3 - 2] ?? pieces[index * 3 - 1] ?? '');
      for (const from of ends[index - 1] ?? [])
        for (const to of nodes) chart.edges.push({ from: from.id, to: to.id, label });
    }
    return true;
  }
  for (const statement of statementsIn(source)) {
    const [, group, title] = SUBGRAPH.exec(statement) ?? [];
    if (group) {
      open.push(group.trim());
      chart.groups.set(group.trim(), wordsIn(title ?? group));
    } else if (statement === 'end') open.pop();
    else if (!ONLY_LOOKS.test(statement) && !addChain(statement)) {
      const node = nodeIn(statement);
      if (node) add(node);
      else chart.unread.push(statement);
    }
  }
  return chart;
}
