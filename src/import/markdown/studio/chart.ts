// Parses the part of Mermaid's flowchart language that Studio writes, or that people add to it by hand.

export interface ChartNode {
  id: string;
  /** The opening bracket of its shape. It is empty if only its id was written. */
  shape: string;
  label: string;
  group?: string;
}

export interface ChartEdge {
  from: string;
  to: string;
  label: string;
}

export interface Chart {
  nodes: Map<string, ChartNode>;
  groups: Map<string, string>;
  edges: ChartEdge[];
  /** The lines that could not be parsed. */
  unread: string[];
}

const ID = String.raw`[\p{L}\p{N}_]+(?:[-.][\p{L}\p{N}_]+)*`;
const NODE = new RegExp(String.raw`^(${ID})\s*(?:(\(\[|\[\[|\[\/|\[\(|\(\(|\{\{|[[({])(.*))?$`, 'su');
const SUBGRAPH = /^subgraph\s+([^[]+)(?:\[(.*)\])?$/;
/** An arrow. Its label comes after it (`-->|yes|`) or inside it (`-- yes -->`). */
const ARROW = / ?(?:-->|==>|-\.->) ?\|([^|]*)\| ?| ?(?:-->|==>|-\.->) ?| (?:--|-\.) (.{1,200}?) (?:-->|\.->) ?/;
const STYLING = /^(?:$|(?:flowchart|graph|direction|style|classDef|class|linkStyle) )/;
const NUMBERED_OR_NAMED_ENTITY = /&?#(\d{1,5});|[#&](quot|amp|lt|gt);/g;
const ENTITIES: Record<string, string> = { quot: '"', amp: '&', lt: '<', gt: '>' };

function decodeLabel(label: string): string {
  return label
    .trim()
    .replace(/^"(.*)"$/s, '$1')
    .replace(/<br\s*\/?>/g, '\n')
    .replace(NUMBERED_OR_NAMED_ENTITY, (_, code, name) => ENTITIES[name] ?? String.fromCodePoint(code));
}

function parseNode(text: string): ChartNode | undefined {
  const [, id, shape = '', rest = ''] = NODE.exec(text.trim()) ?? [];
  if (id === undefined) return undefined;
  if (!shape) return { id, shape, label: id };
  // `rest` is the label and its closing brackets, of which there are as many as there are opening ones in `shape`.
  const isClosed = /[\])}]$/.test(rest);
  return isClosed ? { id, shape, label: decodeLabel(rest.slice(0, -shape.length)) } : undefined;
}

/** Splits a chart into statements. A label may contain a line break, so a statement can span several lines. */
function splitStatements(source: string): string[] {
  const statements: string[] = [];
  let isInsideLabel = false;
  for (const line of source.split('\n')) {
    // Studio indents each statement by four spaces, so such a line starts one even if a label was left open.
    const isIndentedAsStatement = /^ {4}\S/.test(line);
    if (isInsideLabel && !isIndentedAsStatement) statements.push(`${statements.pop()}\n${line}`);
    else statements.push(withoutSemicolon(line));
    const opensLabel = /^ *[\w-]+[[{]/.test(line);
    // A line with an arrow is an edge, so no label continues past it.
    const closesLabel = /[\]}]|-->/.test(line);
    isInsideLabel = (isInsideLabel || opensLabel) && !closesLabel;
  }
  return statements;
}

/** Trims a line and removes its closing semicolon, unless that ends an entity such as `#quot;`. */
function withoutSemicolon(line: string): string {
  if (/#\w+;$/.test(line)) return line.trim();
  return line.trim().replace(/(?<=[\w\])}]);$/, '');
}

function addNode({ nodes }: Chart, node: ChartNode, group: string | undefined): void {
  const known = nodes.get(node.id);
  // A later mention with no shape only refers to the node.
  const definition = known && !node.shape ? known : node;
  nodes.set(node.id, { ...definition, group: known?.group ?? group });
}

/** An arrow between two lists makes an edge for each pair of their nodes. */
const MAX_NODES_IN_A_LIST = 50;

/**
 * Reads `a & b` as two nodes, unless the text has a shape, whose label may contain `&`. Returns undefined if the list
 * cannot be read or is too long.
 */
function parseNodeList(text: string): ChartNode[] | undefined {
  const hasShape = /[[({]/.test(text);
  const names = hasShape ? [text] : text.split(' & ');
  if (names.length > MAX_NODES_IN_A_LIST) return undefined;
  const nodes = names.map(parseNode);
  return nodes.every((node) => node !== undefined) ? nodes : undefined;
}

/** One place in a chain: its nodes, and the label of the arrow that leads to them. */
interface ChainLink {
  nodes: ChartNode[];
  arrowLabel: string;
}

/** Parses a statement such as `a --> b -->|yes| c & d`. Returns undefined if one of its nodes cannot be read. */
function parseChain(statement: string): ChainLink[] | undefined {
  // Splitting also gives the two groups of each arrow. The first node has no arrow, so it gets two empty groups.
  const pieces = [undefined, undefined, ...statement.split(ARROW)];
  const chain: ChainLink[] = [];
  for (let at = 0; at < pieces.length; at += 3) {
    const [labelAfterArrow, labelInsideArrow, nodeList = ''] = pieces.slice(at, at + 3);
    const nodes = parseNodeList(nodeList);
    if (!nodes) return undefined;
    chain.push({ nodes, arrowLabel: decodeLabel(labelAfterArrow ?? labelInsideArrow ?? '') });
  }
  return chain;
}

function addChain(chart: Chart, chain: ChainLink[], group: string | undefined): void {
  let previousNodes: ChartNode[] = [];
  for (const { nodes, arrowLabel } of chain) {
    for (const node of nodes) addNode(chart, node, group);
    for (const from of previousNodes) {
      for (const to of nodes) chart.edges.push({ from: from.id, to: to.id, label: arrowLabel });
    }
    previousNodes = nodes;
  }
}

function addStatement(chart: Chart, statement: string, group: string | undefined): void {
  const chain = parseChain(statement);
  if (chain) {
    addChain(chart, chain, group);
    return;
  }
  // The arrow may be part of one node's label.
  const node = parseNode(statement);
  if (node) addNode(chart, node, group);
  else chart.unread.push(statement);
}

export function parseChart(source: string): Chart {
  const chart: Chart = { nodes: new Map(), groups: new Map(), edges: [], unread: [] };
  const openGroups: string[] = [];
  for (const statement of splitStatements(source)) {
    const [, group, title] = SUBGRAPH.exec(statement) ?? [];
    if (group) {
      openGroups.push(group.trim());
      chart.groups.set(group.trim(), decodeLabel(title ?? group));
    } else if (statement === 'end') {
      openGroups.pop();
    } else if (!STYLING.test(statement)) {
      // Groups do not nest, so a node joins the outermost one.
      addStatement(chart, statement, openGroups[0]);
    }
  }
  return chart;
}
