// The API reference: Swagger UI on this service's own OpenAPI document.

const root = new URL("..", import.meta.url).href;
const spec = await (await fetch(`${root}openapi.json`)).json();

document.documentElement.classList.toggle("dark-mode", matchMedia("(prefers-color-scheme: dark)").matches);
SwaggerUIBundle({
  dom_id: "#docs",
  spec: { ...spec, servers: [{ url: root.slice(0, -1) }] },
  deepLinking: true,
  validatorUrl: null,
});
