// @vitest-environment jsdom
import { act, cleanup, render, screen } from '@testing-library/react';
import { afterEach, expect, test } from 'vitest';
import { setBackend } from '../../src/editor/backend/backend.ts';
import { useServers } from '../../src/editor/servers/store.ts';
import ToolPalette from '../../src/editor/ToolPalette.tsx';

afterEach(cleanup);

function setServers(statuses) {
  const servers = Object.entries(statuses).map(([name, status]) => ({ name, status }));
  const available = servers.filter(({ status }) => status === 'available');
  useServers.setState({
    servers: new Map(servers.map((server) => [server.name, server])),
    toolLists: new Map(available.map(({ name }) => [name, { tools: [{ name: `${name}_tool` }] }])),
  });
}

function showPalette(statuses) {
  const neverAnswers = () => new Promise(() => {});
  setBackend({ onChange: () => () => {}, local: { servers: { list: neverAnswers } } });
  setServers(statuses);
  render(<ToolPalette onClose={() => {}} />);
}

const isOpen = (server) => screen.queryByRole('button', { name: `${server}_tool` }) !== null;

test('the first server to start stays closed while another is starting', () => {
  showPalette({ first: 'available', second: 'connecting' });
  expect(isOpen('first')).toBe(false);
  act(() => setServers({ first: 'available', second: 'available' }));
  expect([isOpen('first'), isOpen('second')]).toEqual([false, false]);
});

test('the only server that can start is open', () => {
  showPalette({ first: 'available', second: 'untrusted' });
  expect(isOpen('first')).toBe(true);
});
