// Stands in for `backstory serve`. A search's query says how it is to behave, and so does its argument.
import * as rpc from 'vscode-jsonrpc/node';

const connection = rpc.createMessageConnection(process.stdin, process.stdout);
const mode = process.argv[2];

/** @param {string} kind */
const problem = (kind) => new rpc.ResponseError(1, 'refused', { kind, message: `A problem of kind ${kind}.` });

connection.onRequest('initialize', () => {
  setInterval(() => void connection.sendNotification('heartbeat', {}), 20);
  if (mode === 'crash') {
    process.exit(3);
  }
  return mode === 'refuse' ? problem('damagedIndex') : { version: String(process.pid), dataDir: '/data' };
});

/**
 * @param {{ query: string }} params
 * @param {rpc.CancellationToken} token
 * @returns {Promise<unknown>}
 */
async function search({ query }, token) {
  switch (query) {
    case 'crash':
      return process.exit(3);
    case 'hang':
      await connection.sendNotification('work/progress', { task: 'index', done: 1, total: 2 });
      await new Promise((resolve) => token.onCancellationRequested(resolve));
      return new rpc.ResponseError(-32800, 'cancelled');
    case 'secret':
      return connection.sendRequest('editor/secret', { kind: 'forge', host: 'forge.test' });
    case 'ok':
      return { hits: [] };
    default:
      return problem(query);
  }
}

connection.onRequest('chats/search', search);
connection.onClose(() => process.exit(0));
connection.listen();
