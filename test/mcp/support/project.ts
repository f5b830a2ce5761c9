import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterEach, beforeEach, vi } from 'vitest';
import { discoverServers } from '../../../src/mcp/discover.ts';
import { McpHub } from '../../../src/mcp/hub.ts';
import { trustServer } from '../../../src/project/trust.ts';
import { createSandbox } from '../../support/sandbox.ts';

/** Seconds to wait for a server that is expected to start, however busy the machine is. */
export const PATIENCE = 25;

export { faultyServer } from './faulty.ts';

export const eventually = (check) => vi.waitFor(check, { timeout: PATIENCE * 1000, interval: 25 });

/** A zombie has ended; it only waits for the system to collect it. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .startsWith('Z');
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}

/** For each test: a fresh sandbox whose home this process uses too, and a hub on it. */
export function useProject() {
  const project = {};
  beforeEach(() => {
    const sandbox = createSandbox();
    for (const [name, value] of Object.entries(sandbox.env)) vi.stubEnv(name, value);
    const changes = [];
    Object.assign(project, sandbox, {
      changes,
      hub: new McpHub(sandbox.root, (name) => changes.push(name)),
      writeHome: (path, content) => sandbox.write(join('../home', path), content),
      server: (name) => discoverServers(sandbox.root).servers.find((server) => server.name === name),
      info: (name) => project.hub.list().servers.find((server) => server.name === name),
      trustAll() {
        for (const server of discoverServers(sandbox.root).servers) trustServer(sandbox.root, server);
      },
      /** Defines these servers in `.mcp.json`, and trusts them. */
      define(mcpServers, rest = {}) {
        sandbox.write('.mcp.json', { mcpServers, ...rest });
        project.trustAll();
      },
    });
  });
  afterEach(async () => {
    await project.hub.close();
    vi.unstubAllEnvs();
    project.remove();
  });
  return project;
}
