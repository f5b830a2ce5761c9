// The yardstick: React Flow as its guide sets it up, with its own plain cards. Query: count, and cull or fit.
import 'reactflow/dist/style.css';
import { createRoot } from 'react-dom/client';
import { ReactFlow, useNodesState } from 'reactflow';
import { workloadOf } from '../workload.mjs';

const query = new URLSearchParams(location.search);
const workflow = workloadOf(Number(query.get('count')));
const edges = workflow.connections.map(({ id, from, to }) => ({ id, source: from, target: to }));
const cards = workflow.nodes.map(({ id, name, position }) => ({
  id,
  position,
  data: { label: name },
  sourcePosition: 'right',
  targetPosition: 'left',
}));

function Page() {
  const [nodes, , onNodesChange] = useNodesState(cards);
  return (
    <ReactFlow
      nodes={nodes}
      edges={edges}
      onNodesChange={onNodesChange}
      defaultViewport={{ x: 48, y: 48, zoom: 0.9 }}
      minZoom={0.01}
      onlyRenderVisibleElements={query.has('cull')}
      fitView={query.has('fit')}
    />
  );
}

createRoot(document.getElementById('root')).render(<Page />);
