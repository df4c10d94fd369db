// A relay to a port on loopback that delays each request by a millisecond, in a process of its own.
import { connect, createServer, type AddressInfo } from "node:net";

const server = createServer({ noDelay: true }, (client) => {
  const upstream = connect({ port: Number(process.argv[2]), host: "127.0.0.1", noDelay: true });
  client.on("data", (chunk) => setTimeout(() => upstream.write(chunk), 1)).on("error", () => {});
  upstream.on("error", () => {}).pipe(client);
});
server.listen(0, "127.0.0.1", () => process.send?.((server.address() as AddressInfo).port));
process.on("disconnect", () => process.exit());
