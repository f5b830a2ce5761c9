// vite.config.ts compiles these from their schemas.

declare module 'virtual:run-plan-validator' {
  export function validate(value: unknown): value is import('../engine/plan.ts').RunPlan;
}

declare module 'virtual:run-file-validator' {
  export function validate(value: unknown): value is import('./run-file.ts').RunFile;
}
