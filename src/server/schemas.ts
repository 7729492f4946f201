let loaded: Promise<typeof import('../contract/schemas.ts')> | undefined;

/** The operations' schemas are a quarter of an idle hub's heap, so they wait for the first call. */
export function loadSchemas() {
  loaded ??= import('../contract/schemas.ts');
  return loaded;
}
