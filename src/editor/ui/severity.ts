import type { Finding } from '../../workflow/problem.ts';

export const toneOf = (severity: Finding['severity']): 'danger' | 'warning' =>
  severity === 'error' ? 'danger' : 'warning';

/** One of each message: a check may find the same fault more than once. */
export function distinctFindings<Found extends Finding>(findings: readonly Found[]): Found[] {
  return [...new Map(findings.map((finding) => [finding.message, finding])).values()];
}
