// JSON-RPC with a child process. The extension depends on no package, so that it is built with
// Bacon and needs neither Node.js nor npm for that.
'use strict';

const { spawn } = require('child_process');
const { EventEmitter } = require('events');

/** Emits each of the server's methods by its name, 'log' with its complaints, and 'ended'. */
class Connection extends EventEmitter {
  #pending = new Map();
  #lastId = 0;
  #unread = Buffer.alloc(0);
  #hasEnded = false;
  #child;

  constructor(program, words, cwd) {
    super();
    this.#child = spawn(program, words, { cwd });
    this.#child.stdout.on('data', bytes => this.#receive(bytes));
    this.#child.stderr.on('data', bytes => this.emit('log', bytes.toString()));
    this.#child.stdin.on('error', () => {}); // It has gone, and 'close' will say so.
    this.#child.on('error', error => this.#end(error.code === 'ENOENT'
      ? 'the program was not found; put it on your PATH, or set bacon.path' : error.message));
    this.#child.on('close', (status, signal) => this.#end(`it ended with ${signal ?? status}`));
  }

  notify(method, params) {
    this.#send({ method, params });
  }

  /** Gives null if the request is cancelled or overtaken by an edit, or the server ends. */
  request(method, params, cancellation) {
    if (this.#hasEnded) return Promise.resolve(null);
    const id = ++this.#lastId;
    this.#send({ id, method, params });
    const listener = cancellation?.onCancellationRequested(() => this.notify('$/cancelRequest', { id }));
    return new Promise(resolve => this.#pending.set(id, resolve)).finally(() => listener?.dispose());
  }

  dispose() {
    this.removeAllListeners();
    this.request('shutdown');
    this.notify('exit');
    this.#child.stdin.end();
  }

  #send(message) {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    this.#child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  #receive(bytes) {
    this.#unread = Buffer.concat([this.#unread, bytes]);
    for (;;) {
      const header = /Content-Length: (\d+)\r\n\r\n/.exec(this.#unread.toString('latin1'));
      if (!header) return;
      const start = header.index + header[0].length;
      const end = start + Number(header[1]);
      if (this.#unread.length < end) return;
      const message = JSON.parse(this.#unread.toString('utf8', start, end));
      this.#unread = this.#unread.subarray(end);
      this.#handle(message);
    }
  }

  #handle({ id, method, params, result }) {
    if (method === undefined) {
      this.#pending.get(id)?.(result ?? null);
      this.#pending.delete(id);
      return;
    }
    if (id !== undefined) this.#send({ id, result: null });
    this.emit(method, params);
  }

  #end(cause) {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    for (const resolve of this.#pending.values()) resolve(null);
    this.emit('ended', cause);
  }
}

module.exports = { Connection };
