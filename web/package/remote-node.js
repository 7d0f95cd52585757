// Node has no WebSocket of its own before version 22.
import WebSocket from "ws";
import { Connection } from "../protocol/connection.ts";

Connection.WebSocket = WebSocket;

export * from "../client/remote.ts";
