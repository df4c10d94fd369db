import { parentPort, workerData } from "node:worker_threads";
import { print, type Printing } from "./print.js";

parentPort?.postMessage(await print(workerData as Printing));
