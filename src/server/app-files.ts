import { existsSync } from 'node:fs';
import type { RequestListener } from 'node:http';
import sirv from 'sirv';
import { Refusal } from '../contract/index.ts';

/**
 * Highlighted code and positioned panels need inline styles. Nothing may come from, or go to, another origin, except
 * the local pages that previews frame.
 */
const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' blob: data:",
  "font-src 'self'",
  "connect-src 'self'",
  "worker-src 'self'",
  `frame-src ${['localhost', '*.localhost', '127.0.0.1'].map((host) => `http://${host}:* https://${host}:*`).join(' ')}`,
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join('; ');

/** Serves the built web app; any path that is not a file is one of its views. */
export function serveApp(directory: string): RequestListener {
  let serve: RequestListener | undefined;
  return (request, response) => {
    if (!serve && !existsSync(directory))
      throw new Refusal('not_found', 'The web app is not built. Run `npm run build`.');
    serve ??= sirv(directory, {
      single: true,
      etag: true,
      setHeaders(reply, path) {
        reply.setHeader('cache-control', path.startsWith('/assets/') ? 'max-age=31536000, immutable' : 'no-cache');
        reply.setHeader('content-security-policy', CONTENT_SECURITY_POLICY);
        reply.setHeader('referrer-policy', 'no-referrer');
      },
    });
    serve(request, response);
  };
}
