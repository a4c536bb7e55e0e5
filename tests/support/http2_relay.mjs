// Passes requests on to an endpoint, and speaks nothing but HTTP/2 itself. Prints its port.
// Arguments: the endpoint's URL, a certificate and its key.
import { readFileSync } from "node:fs";
import { createSecureServer } from "node:http2";
import process from "node:process";
import { buffer } from "node:stream/consumers";

const [upstream, certificate, key] = process.argv.slice(2);

const server = createSecureServer({ cert: readFileSync(certificate), key: readFileSync(key) }, async (request, response) => {
  const { method, headers } = request;
  const reply = await globalThis.fetch(upstream + request.url.slice(1), {
    method,
    headers: { accept: headers.accept, "content-type": headers["content-type"] },
    body: method === "POST" ? await buffer(request) : undefined,
  });
  response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
  response.end(await buffer(reply.body));
});
server.listen(0, "127.0.0.1", () => process.stdout.write(`${server.address().port}\n`));
