// A server built with the packages for revision 2026-07-28. Run as a program, it serves stdio.
import { appendFileSync } from 'node:fs';
import { acceptedContent, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const text = (value) => ({ content: [{ type: 'text', text: value }] });

export function newServer({ era = 'legacy' } = {}, extraTools = []) {
  const server = new McpServer({ name: 'new', version: '1' });
  const located = z.object({ region: z.string().meta({ 'x-mcp-header': 'Region' }) });
  server.registerTool('locate', { inputSchema: located }, ({ region }) => text(`${era} in ${region}`));
  server.registerTool('greet', { inputSchema: z.object({}) }, (_, { mcpReq }) => {
    const answer = acceptedContent(mcpReq.inputResponses, 'who');
    if (answer) return text(`Hello, ${answer.name}`);
    const requestedSchema = { type: 'object', properties: { name: { type: 'string' } } };
    return inputRequired({ inputRequests: { who: inputRequired.elicit({ message: 'Your name?', requestedSchema }) } });
  });
  server.registerTool('grow', { inputSchema: z.object({}) }, () => {
    server.registerTool('grown', {}, () => text('Grown'));
    return text('Growing');
  });
  server.registerTool('hang', { inputSchema: z.object({}) }, async (_, { mcpReq }) => {
    const params = { progressToken: mcpReq._meta.progressToken, progress: 1 };
    await mcpReq.notify({ method: 'notifications/progress', params });
    return new Promise(() => {});
  });
  for (const name of extraTools) server.registerTool(name, {}, () => text(name));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  appendFileSync('starts', 'started\n');
  serveStdio(newServer, { legacy: process.argv[2] });
}
