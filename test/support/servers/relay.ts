import { once } from "node:events";
import { connect, createServer } from "node:net";

/** A TCP relay to a port on loopback, which can add latency or fall silent without closing anything. */
export async function startRelay(port, { latencyMs = 0 } = {}) {
  const sockets = new Set();
  const relay = { silent: false, roundTrips: 0, connections: 0 };
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port, host: "127.0.0.1", noDelay: true });
    let [lost, answered] = [false, true];
    relay.connections++;
    client.on("data", (chunk) => {
      // A stream that has lost bytes never works again.
      if ((lost ||= relay.silent)) return;
      if (answered) relay.roundTrips++;
      answered = false;
      if (latencyMs > 0) setTimeout(() => upstream.write(chunk), latencyMs);
      else upstream.write(chunk);
    });
    upstream.on("data", (chunk) => {
      answered = true;
      if (!(lost ||= relay.silent)) client.write(chunk);
    });
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => lost || other.destroy());
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(relay, {
    redirect: (url) => url.replace(`:${port}`, `:${server.address().port}`),
    stop() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  });
}
