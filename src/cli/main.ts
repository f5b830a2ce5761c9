#!/usr/bin/env node
// Claude Code runs `hook` on every matching tool call, so nothing is loaded before the command is known.
const { runProgram } = await import('./program.ts');
await runProgram(process.argv.slice(2));

export {};
