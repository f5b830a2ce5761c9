// Parses the part of Mermaid's flowchart language that Studio writes, or that people add to it by hand.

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
    const isIndentedAsStatement = /^ {4}\S/.test(line);
    if (isInsideLabel && !isIndentedAsStatement) statements.push(`${statements.pop()}\n${line}`);
    else statements.push(withoutSemicolon(line));
    const opensLabel = /^ *[\w-]+[[{]/.test(line);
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

const MAX_NODES_IN_A_LIST = 50;

/** Reads `a & b` as two nodes, unless the text has a shape, whose label may contain `&`. */
function parseNodeList(text: string): (ChartNode | undefined)[] {
  const hasShape = /[[({]/.test(text);
  const names = hasShape ? [text] : text.split(' & ', MAX_NODES_IN_A_LIST);
  return names.map(parseNode);
}

/** Adds a statement such as `a --> b --> c`. Returns false if one of its nodes cannot be read. */
function addChain(chart: Chart, statement: string, group: string | undefined): boolean {
  // The split puts the arrow's two label groups between each pair of nodes, so every third piece is a node.
  const pieces = statement.split(ARROW);
  const nodeLists = pieces.filter((_, index) => index % 3 === 0).map(parseNodeList);
  if (!nodeLists.every((nodes): nodes is ChartNode[] => !nodes.includes(undefined))) return false;
  for (const [index, nodes] of nodeLists.entries()) {
    for (const node of nodes) addNode(chart, node, group);
    // The two pieces before a node are the label groups of the arrow that leads to it.
    const label = decodeLabel(pieces[index * 3 - 2] ?? pieces[index * 3 - 1] ?? '');
    const sources = nodeLists[index - 1] ?? [];
    for (const from of sources) {
      for (const to of nodes) chart.edges.push({ from: from.id, to: to.id, label });
    }
  }
  return true;
}

function addStatement(chart: Chart, statement: string, group: string | undefined): void {
  if (addChain(chart, statement, group)) return;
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
