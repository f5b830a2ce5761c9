// The editor and the command line both show tokens, so this is in the layer that both may import.

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export function sumOfTokens(all: Tokens[]): Tokens {
  const sum = (kind: keyof Tokens): number => all.reduce((total, tokens) => total + tokens[kind], 0);
  return { input: sum('input'), output: sum('output'), cacheRead: sum('cacheRead'), cacheWrite: sum('cacheWrite') };
}

export function tokenCount({ input, output, cacheRead, cacheWrite }: Tokens): number {
  return input + output + cacheRead + cacheWrite;
}

/** Such as "950" or "12.4K". */
export function countInBrief(count: number): string {
  return count.toLocaleString('en', { notation: 'compact', maximumFractionDigits: count < 1000 ? 0 : 1 });
}

export function tokensInFull({ input, output, cacheRead, cacheWrite }: Tokens): string {
  const parts = { input, output, 'read from the cache': cacheRead, 'written to the cache': cacheWrite };
  return Object.entries(parts)
    .map(([kind, count]) => `${count.toLocaleString('en')} ${kind}`)
    .join(', ');
}

/** The mean for one run, in brief. */
export function tokensPerRun({
  tokens,
  runsWithTokens,
}: {
  tokens?: Tokens;
  runsWithTokens: number;
}): string | undefined {
  return tokens && countInBrief(tokenCount(tokens) / runsWithTokens);
}
