// Judges a merge by what each version says. It uses none of the code that it judges.

const portKey = ({ from, fromPort }) => `${from}.${fromPort}`;

/** The texts and settings of a workflow, with each reference replaced by the id of the step that it means. */
function factsOf({ nodes, mcpHooks = [], inputs = [], results, autoLayout }, removed) {
  const idOf = (name) => nodes.find((node) => node.name === name)?.id;
  const facts = new Map();
  function add(key, value) {
    if (typeof value === 'object') {
      for (const [field, inner] of Object.entries(value)) add(`${key} ${field}`, inner);
    } else if (value !== undefined) {
      const lines = String(value).split('\n');
      for (const [index, line] of lines.entries())
        facts.set(`${key} ${index}`, line.replace(/(?<=steps\.)[\w-]+/, idOf));
    }
  }
  for (const { id, name, phase, disabled, parentId, onlyIf, data } of nodes) {
    const group = removed.has(parentId) ? undefined : parentId;
    // A merge may number a name, and the reader then keeps the old one as the title.
    add(id, { name: name.replace(/-\d+$/, ''), phase, disabled, group, onlyIf, data: { ...data, label: undefined } });
  }
  for (const hook of mcpHooks) add(`hook ${hook.id}`, hook);
  for (const { name } of inputs) add(`input ${name}`, true);
  add('workflow', { results, autoLayout });
  return facts;
}

/** Where each port of the `known` steps leads among those steps, and with what limit. Other steps are passed through. */
function routesOf({ connections }, known) {
  const routes = new Map();
  for (const first of connections.filter(({ from }) => known.has(from))) {
    const path = [first];
    while (!known.has(path.at(-1).to)) {
      const onward = connections.find(
        ({ from, fromPort }) => from === path.at(-1).to && ['output', 'yes', 'done'].includes(fromPort),
      );
      if (!onward || path.includes(onward)) break;
      path.push(onward);
    }
    routes.set(`${portKey(first)} leads to`, path.at(-1).to);
    routes.set(`${portKey(first)} limit`, path.find((wire) => wire.maxIterations)?.maxIterations);
  }
  return routes;
}

/** The keys whose merged value is not what a side changed it to, or not the base's if neither did. */
function keysNotKept([base, merged, ...sides]) {
  const keys = new Set([base, merged, ...sides].flatMap((facts) => [...facts.keys()]));
  return [...keys].filter((key) => {
    const changed = sides.filter((side) => side.get(key) !== base.get(key));
    return (changed.length > 0 ? changed : [base]).some((facts) => facts.get(key) !== merged.get(key));
  });
}

/**
 * The faults that no version had: two wires from one port, a step that has lost its last wire in or out, and a new step
 * that has lost all of its wires.
 */
export function wiringFaultsOf(merged, { base, ours, theirs }) {
  function faultsOf({ nodes, connections }) {
    const ports = connections.map(portKey);
    const faults = ports.filter((port, index) => ports.indexOf(port) < index).map((port) => `${port} forks`);
    for (const { id } of nodes) {
      if (!connections.some(({ from, fromPort }) => from === id && fromPort !== 'failure'))
        faults.push(`${id} leads nowhere`);
      if (!connections.some(({ to }) => to === id)) faults.push(`nothing leads to ${id}`);
      const isNew = !base.nodes.some((node) => node.id === id);
      if (isNew && !connections.some(({ from, to }) => from === id || to === id)) faults.push(`${id} has no wires`);
    }
    return faults;
  }
  const known = new Set([ours, theirs].flatMap(faultsOf));
  return faultsOf(merged).filter((fault) => !known.has(fault));
}

/** The changes of either side that the merged workflow lacks, and those that neither side made. */
export function lostIn(merged, { base, ours, theirs }) {
  const versions = [base, merged, ours, theirs];
  const isInAll = (id) => versions.every(({ nodes }) => nodes.some((node) => node.id === id));
  const shared = new Set(base.nodes.map(({ id }) => id).filter(isInAll));
  const removed = new Set(base.nodes.map(({ id }) => id).filter((id) => !shared.has(id)));

  function misplacedSteps(side) {
    const added = side.nodes.map(({ id }) => id).filter((id) => !shared.has(id) && !removed.has(id));
    const known = new Set([...shared, ...added]);
    const mergedRoutes = routesOf(merged, known);
    return [...routesOf(side, known)]
      .filter(([key, to]) => added.includes(to) || added.includes(key.split('.')[0]))
      .filter(([key, to]) => key.endsWith('leads to') && mergedRoutes.get(key) !== to)
      .map(([key, to]) => `${key} ${to}`);
  }

  return [
    ...[ours, theirs].flatMap(misplacedSteps),
    ...keysNotKept(versions.map((version) => factsOf(version, removed))),
    ...keysNotKept(versions.map((version) => routesOf(version, shared))),
    ...wiringFaultsOf(merged, { base, ours, theirs }),
  ];
}

/**
 * The wiring faults, apart from the gaps that the sides left themselves. Removing a decision leaves one, and a merge
 * may move it to a neighbouring step, but must not add another.
 */
export function addedWiringFaultsOf(merged, sides) {
  const nothing = { nodes: [], connections: [] };
  const allFaultsOf = (version) => wiringFaultsOf(version, { base: sides.base, ours: sides.base, theirs: nothing });
  const hasGrown = (kind) => {
    const countIn = (version) => allFaultsOf(version).filter((fault) => fault.includes(kind)).length;
    return countIn(merged) > countIn(sides.ours) + countIn(sides.theirs);
  };
  return wiringFaultsOf(merged, sides).filter((fault) => {
    const kind = /leads nowhere|nothing leads to/.exec(fault)?.[0];
    return !kind || hasGrown(kind);
  });
}
