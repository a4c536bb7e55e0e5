// Runs @ldf/server on loopback: node ldf_server.mjs PORT FILE.nq...
// Each file is served under its name without the extension.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import process from "node:process";

const mainModulePath = path.dirname(createRequire(import.meta.url).resolve("@ldf/server/package.json"));
const require = createRequire(path.join(mainModulePath, "package.json"));
const [port, ...files] = process.argv.slice(2);

// The packages hold every JSON-LD context that the configuration names, so none is ever to be downloaded.
globalThis.fetch = (url) => Promise.reject(new Error(`${url} is not among the installed packages`));

const configuration = path.resolve("ldf-server.json");
writeFileSync(configuration, JSON.stringify({
  "@context": "https://linkedsoftwaredependencies.org/bundles/npm/@ldf/server/^3.0.0/components/context.jsonld",
  "@id": "urn:ldf-server:my",
  import: "preset-qpf:config-defaults.json",
  datasources: files.map((file) => {
    const name = path.parse(file).name;
    return { "@id": `urn:data:${name}`, "@type": "NQuadsDatasource", datasourceTitle: name, datasourcePath: name, file };
  }),
}));

const manager = await require("componentsjs").ComponentsManager.build({
  mainModulePath,
  configLoader: (registry) => registry.register(configuration),
});
const worker = await manager.instantiate("urn:ldf-server:my");
worker.run({ host: "127.0.0.1", port: Number(port) });
