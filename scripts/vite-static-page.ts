import type { Plugin } from 'vite';

const CONTENT_POLICY = [
  "default-src 'self'",
  "connect-src 'none'",
  // Ajv compiles each tool's schema to a function.
  "script-src 'self' 'unsafe-eval'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "frame-src 'none'",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'none'",
].join('; ');

/** Turns the editor's page into that of the static build. A static host sends no policy, so the page carries its own. */
export const staticPage: Plugin = {
  name: 'static-page',
  transformIndexHtml: {
    order: 'pre',
    handler: (html) =>
      html
        .replace('/src/editor/main.ts', '/src/editor/web.ts')
        .replace('<link', `<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}" />\n    <link`),
  },
};
