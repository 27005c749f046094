// The official PDS with a PLC directory of its own, both on loopback. Arguments: folder, port, directory's port, site.
import { randomBytes } from "node:crypto";
import { once } from "node:events";

const [folder, port, directoryPort, site] = process.argv.slice(2);

// The PDS fetches a client's description from its public address. That one name leads to the test's site instead.
const realFetch = globalThis.fetch;
globalThis.fetch = (input, options) => {
  const { hostname, pathname } = new URL(input.url ?? input);
  if (hostname === "photos.photoplay-tests.net") return realFetch(site + pathname);
  if (["127.0.0.1", "localhost"].includes(hostname)) return realFetch(input, options);
  return Promise.reject(new Error(`${hostname} is not part of the test`));
};
const { default: { PlcServer, Database } } = await import("@did-plc/server");
const { PDS } = await import("@atproto/pds");

// Their own start() would listen on every interface.
const listen = (server, number) => once(server.app.listen(Number(number), "127.0.0.1"), "listening");
const keys = ["jwtSecret", "adminPassword", "plcRotationKeyK256PrivateKeyHex"];

await listen(PlcServer.create({ db: Database.mock() }), directoryPort);
const server = await PDS.fromEnv({
  ...Object.fromEntries(keys.map((name) => [name, randomBytes(32).toString("hex")])),
  didPlcUrl: `http://localhost:${directoryPort}`, // or accounts would go into the public directory
  hostname: "localhost",
  port: Number(port),
  dataDirectory: folder,
  blobstoreDiskLocation: `${folder}/blobs`,
  devMode: true,
  disableSsrfProtection: true,
  inviteRequired: false,
});
await server.ctx.sequencer.start();
await listen(server, port);
