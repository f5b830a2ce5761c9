// Stand-in models that follow a script, in the three wire formats that the agents speak.
import { once } from 'node:events';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { onTestFinished } from 'vitest';

/** `answer` gives the events of one turn. `newInput` is what the model was sent since its last one. */
export const OPENAI_RESPONSES = {
  answer(turn, id) {
    const item = turn.name
      ? { type: 'function_call', call_id: id, ...turn, input: undefined, arguments: JSON.stringify(turn.input) }
      : { type: 'message', id, role: 'assistant', content: [{ type: 'output_text', text: turn }] };
    return [
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id } },
    ];
  },
  newInput: ({ input }) => after(input, ({ role, type }) => role === 'assistant' || type === 'function_call'),
};

export const GEMINI_CONTENT = {
  answer(turn) {
    const part = turn.name ? { functionCall: { name: turn.name, args: turn.input } } : { text: turn };
    return [{ candidates: [{ finishReason: 'STOP', content: { role: 'model', parts: [part] } }] }];
  },
  newInput: ({ contents }) => after(contents, ({ role }) => role === 'model'),
};

export const OPENAI_CHAT = {
  answer(turn, id) {
    const call = {
      index: 0,
      id,
      type: 'function',
      function: { name: turn.name, arguments: JSON.stringify(turn.input) },
    };
    const delta = { role: 'assistant', ...(turn.name ? { tool_calls: [call] } : { content: turn }) };
    const choice = { index: 0, delta, finish_reason: turn.name ? 'tool_calls' : 'stop' };
    return [{ id, object: 'chat.completion.chunk', created: 0, model: 'stand-in', choices: [choice] }];
  },
  newInput: ({ messages }) => after(messages, ({ role }) => role === 'assistant'),
};

const after = (items, isFromModel) => items.slice(items.findLastIndex(isFromModel) + 1);

/**
 * A turn of the script is a tool call, or a text with which the model tries to end its turn, or a function that makes
 * one from what the model was just sent. `received` gets that text for each turn.
 */
export async function startModel(format, script, received) {
  const app = new Hono().post('*', async (context) => {
    const request = await context.req.json();
    // An agent also asks for such things as titles, and offers no tools then.
    const isTurn = JSON.stringify(request).includes('"tools":[{');
    let turn = 'Done.';
    if (isTurn) {
      const input = JSON.stringify(format.newInput(request));
      const scripted = script[received.length] ?? turn;
      turn = typeof scripted === 'function' ? scripted(input) : scripted;
      received.push(input);
    }
    const lines = format.answer(turn, `call_${received.length}`).map((event) => `data: ${JSON.stringify(event)}\n\n`);
    return context.body(lines.join(''), 200, { 'content-type': 'text/event-stream' });
  });
  const server = serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}
