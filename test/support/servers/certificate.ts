import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { findProgram, handOver } from "./process.js";

export const openssl = findProgram("openssl");

/** A self-signed certificate, which is its own CA. It names 127.0.0.1 and not localhost. */
export function certificate(folder, name = "server") {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const subject = ["-subj", `/CN=${name}`, "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    openssl,
    [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-days",
      "2",
      ...subject,
      "-out",
      cert,
      "-keyout",
      key,
    ],
    { stdio: "pipe" },
  );
  chmodSync(key, 0o600);
  handOver(key);
  return { cert, key };
}
